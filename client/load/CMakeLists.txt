add_library(warpcalc_load STATIC cases.cc load.cc)
target_link_libraries(warpcalc_load PUBLIC warpcalc_client PRIVATE absl::strings)
