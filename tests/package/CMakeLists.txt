set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR}
  "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}"
  "-DCMAKE_EXE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}")
add_test(NAME Package.FindPackage COMMAND ${check})
add_test(NAME Package.FetchContent COMMAND ${check} -DWARPCALC_SOURCE=${PROJECT_SOURCE_DIR})
set_tests_properties(Package.FindPackage Package.FetchContent PROPERTIES TIMEOUT 1800)

add_library(warpcalc_consumer OBJECT consumer/main.cc)  # for the linter
target_link_libraries(warpcalc_consumer PRIVATE warpcalc::client)
