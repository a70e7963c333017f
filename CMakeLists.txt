cmake_minimum_required(VERSION 3.25)
project(warpcalc VERSION 0.1.0 LANGUAGES CXX)

set(WARPCALC_CUDA AUTO CACHE STRING "Build the CUDA kernels: ON, OFF, or AUTO if nvcc is found")
set(WARPCALC_SANITIZE "" CACHE STRING "address (with undefined), thread, or fuzz (with both; clang)")
option(WARPCALC_TESTS "Build the tests" ON)
option(WARPCALC_WERROR "Treat warnings as errors" OFF)

include(cmake/compilers.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(gpu)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(client/load)
add_subdirectory(bench)
add_subdirectory(examples)
if(WARPCALC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_custom_target(programs DEPENDS warpcalcd warpcalc warpcalc-bench verify-rsa)
