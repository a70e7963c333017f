# A user's project. WARPCALC_SOURCE chooses FetchContent over an installed package.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(WARPCALC_SOURCE)
  include(FetchContent)
  FetchContent_Declare(warpcalc SOURCE_DIR ${WARPCALC_SOURCE})
  FetchContent_MakeAvailable(warpcalc)
else()
  find_package(warpcalc 0.1 REQUIRED)
endif()

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE warpcalc::client)
