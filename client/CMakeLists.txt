add_library(warpcalc_client STATIC cpp/client.cc cpp/long_messages.cc)
target_include_directories(warpcalc_client PUBLIC cpp)
target_link_libraries(warpcalc_client
  PUBLIC warpcalc_messages absl::status absl::statusor PRIVATE warpcalc_stubs absl::cord)

warpcalc_optimise_lightly(cpp/client.cc)

add_subdirectory(cli)
