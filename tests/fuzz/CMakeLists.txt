add_library(warpcalc_fuzz_targets STATIC
  client.cc codecs.cc files.cc server.cc ../support/process.cc)
target_link_libraries(warpcalc_fuzz_targets PUBLIC
  warpcalc_call warpcalc_client warpcalc_codecs warpcalc_settings warpcalc_text)

if(WARPCALC_SANITIZE STREQUAL fuzz)
  add_executable(warpcalc-fuzz main.cc)
  target_link_libraries(warpcalc-fuzz PRIVATE warpcalc_fuzz_targets -fsanitize=fuzzer)
else()
  add_library(warpcalc_fuzz_main OBJECT main.cc)  # so that every build and linter sees it
  warpcalc_add_tests(warpcalc-property-tests seeded_test.cc)
  target_link_libraries(warpcalc-property-tests PRIVATE warpcalc_fuzz_targets)
endif()
