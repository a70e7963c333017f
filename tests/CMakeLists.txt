find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Tests spend their time in the product and the references, not in their own code.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O1>)

add_library(warpcalc_test_support STATIC
  support/counting_job.cc support/environment.cc support/fake_device.cc
  support/rig.cc support/simulated_warp.cc)
target_compile_definitions(warpcalc_test_support PRIVATE
  WARPCALC_DEFAULT_DATA_DIR="${PROJECT_SOURCE_DIR}/../shared/data")
target_link_libraries(warpcalc_test_support PUBLIC
  warpcalc_reference GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)

# These take all or much of the card's memory, so no other test may run beside them.
set(warpcalc_lone_tests "*.LivesWhileAnotherProcessHasTheCardsMemory/cuda:*.ReachABillion/cuda")

function(warpcalc_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE warpcalc_test_support)
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    TEST_FILTER "-${warpcalc_lone_tests}" PROPERTIES TIMEOUT 600 LABELS ${name})
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    TEST_FILTER "${warpcalc_lone_tests}" PROPERTIES TIMEOUT 600 LABELS ${name} RUN_SERIAL TRUE)
endfunction()

warpcalc_add_tests(warpcalc-engine-tests
  call/admission_test.cc call/call_test.cc call/read_turns_test.cc
  engine/accounting_test.cc engine/engine_test.cc engine/pool_test.cc
  engine/random_schedule_test.cc engine/scheduler_test.cc)
target_link_libraries(warpcalc-engine-tests PRIVATE warpcalc_call)

warpcalc_add_tests(warpcalc-workload-tests
  workloads/contract_test.cc workloads/samples.cc
  workloads/bigint/bigint_cases.cc workloads/bigint/bigint_test.cc workloads/bigint/fold_test.cc
  workloads/bigint/limbs_test.cc workloads/bigint/plan_test.cc workloads/bigint/simulated_card.cc
  workloads/bigint/simulated_warps.cc
  workloads/pi/pi_test.cc workloads/pi_digits/pi_digits_test.cc
  workloads/pricing/auto_pricing_test.cc workloads/pricing/greeks_test.cc
  workloads/pricing/bachelier_test.cc workloads/pricing/black76_test.cc
  workloads/pricing/heston_test.cc
  workloads/pricing/implied_test.cc workloads/pricing/pricing_cases.cc
  workloads/pricing/risk_test.cc workloads/pricing/tree_test.cc
  workloads/scan/scan_accuracy_test.cc workloads/scan/scan_cases.cc workloads/scan/scan_test.cc
  workloads/scan/scan_token_test.cc
  workloads/simulation/errors_test.cc workloads/simulation/products_test.cc
  workloads/simulation/simulation_cases.cc)

warpcalc_add_tests(warpcalc-server-tests
  server/access_test.cc server/bigint_test.cc server/client_test.cc server/fault_test.cc
  server/observe_test.cc server/overload_test.cc server/risk_client_test.cc
  server/simulation_client_test.cc
  server/hard_jobs_test.cc server/protocol_test.cc server/scan_test.cc server/server_test.cc
  server/models_test.cc server/pi_digits_test.cc server/service_test.cc server/wire_test.cc)
target_link_libraries(warpcalc-server-tests PRIVATE warpcalc_server warpcalc_server_driver warpcalc_stubs)
add_dependencies(warpcalc-server-tests warpcalcd warpcalcd-faulty warpcalc verify-rsa)

warpcalc_precompile(warpcalc_test_headers
  HEADERS <gmock/gmock.h> <nlohmann/json.hpp> LIBRARIES GTest::gmock nlohmann_json::nlohmann_json
  FOR warpcalc_test_support warpcalc-engine-tests warpcalc-workload-tests)
warpcalc_precompile(warpcalc_server_test_headers
  HEADERS <gmock/gmock.h> <warpcalc/v1/service.pb.h> LIBRARIES GTest::gmock warpcalc_messages
  FOR warpcalc-server-tests)

add_subdirectory(fuzz)
add_subdirectory(package)

add_executable(warpcalcd-faulty support/faulty_server.cc)
target_link_libraries(warpcalcd-faulty PRIVATE warpcalc_server)
if(WARPCALC_HAS_CUDA)
  target_sources(warpcalcd-faulty PRIVATE support/failing_kernel.cu)
  target_compile_definitions(warpcalcd-faulty PRIVATE WARPCALC_HAS_CUDA)
endif()
