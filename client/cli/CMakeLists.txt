# The readers take any std::istream, and need neither protobuf nor CLI11.
file(GLOB_RECURSE text_sources CONFIGURE_DEPENDS text/*.cc)
add_library(warpcalc_text STATIC ${text_sources})
target_link_libraries(warpcalc_text
  PUBLIC absl::flat_hash_map absl::status absl::statusor absl::str_format absl::strings
  PRIVATE PkgConfig::icu)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS args/*.cc commands/*.cc io/*.cc process/*.cc)
add_executable(warpcalc main.cc runner.cc ${sources})
target_link_libraries(warpcalc PRIVATE warpcalc_load warpcalc_text CLI11::CLI11 Threads::Threads)
warpcalc_optimise_lightly(
  runner.cc args/file_flags.cc args/parser.cc commands/book/flags.cc commands/info.cc commands/pi.cc)
