# The benchmarks check their answers against the tests' references.
add_library(warpcalc_reference STATIC
  ../tests/reference/bigint.cc ../tests/reference/heston.cc ../tests/reference/option_maker.cc
  ../tests/reference/pde.cc ../tests/reference/pi.cc ../tests/reference/pricing.cc
  ../tests/reference/scan.cc)
target_link_libraries(warpcalc_reference PUBLIC warpcalc_gpu)
add_executable(warpcalc-reference reference.cc)
target_link_libraries(warpcalc-reference PRIVATE warpcalc_reference)

add_library(warpcalc_server_driver STATIC
  ../tests/support/process.cc ../tests/support/requests.cc ../tests/support/running_server.cc
  ../tests/support/unread_streams.cc)
target_link_libraries(warpcalc_server_driver PUBLIC warpcalc_load PRIVATE warpcalc_stubs)

add_executable(warpcalc-bench bigint.cc end_to_end.cc harness.cc main.cc pi.cc pricing.cc scan.cc
  overload.cc sharing.cc simulation.cc)
target_link_libraries(warpcalc-bench PRIVATE
  warpcalc_reference warpcalc_server_driver CLI11::CLI11 nlohmann_json::nlohmann_json)
add_executable(warpcalc-echo echo.cc)
target_link_libraries(warpcalc-echo PRIVATE warpcalc_stubs)
add_dependencies(warpcalc-bench warpcalc warpcalcd warpcalc-echo warpcalc-reference)
warpcalc_optimise_lightly(main.cc)
if(WARPCALC_HAS_CUDA)
  target_sources(warpcalc-bench PRIVATE peers.cu)
else()
  target_sources(warpcalc-bench PRIVATE no_peers.cc)
endif()

# Built only on request, where QuantLib is installed.
pkg_check_modules(quantlib QUIET IMPORTED_TARGET quantlib)
if(quantlib_FOUND)
  add_executable(warpcalc-bench-quantlib EXCLUDE_FROM_ALL harness.cc quantlib.cc)
  target_link_libraries(warpcalc-bench-quantlib PRIVATE warpcalc_reference PkgConfig::quantlib)
endif()
