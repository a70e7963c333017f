# The benchmarks check their answers against the tests' references.
add_library(warpcalc_reference STATIC
  ../tests/reference/bigint.cc ../tests/reference/pi.cc ../tests/reference/pricing.cc)
target_link_libraries(warpcalc_reference PUBLIC warpcalc_gpu)

add_executable(warpcalc-bench bigint.cc harness.cc main.cc pi.cc pricing.cc scan.cc)
target_link_libraries(warpcalc-bench PRIVATE warpcalc_reference CLI11::CLI11 nlohmann_json::nlohmann_json)
warpcalc_optimise_lightly(main.cc)
if(WARPCALC_HAS_CUDA)
  target_sources(warpcalc-bench PRIVATE peers.cu)
else()
  target_sources(warpcalc-bench PRIVATE no_peers.cc)
endif()
