# Gives the target warpcalc::client.
include(${CMAKE_CURRENT_LIST_DIR}/client_dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/warpcalc-targets.cmake)
