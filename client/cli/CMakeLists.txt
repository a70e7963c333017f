# The readers take any std::istream, and need neither protobuf nor CLI11.
file(GLOB_RECURSE text_sources CONFIGURE_DEPENDS text/*.cc)
add_library(warpcalc_text STATIC ${text_sources})
target_include_directories(warpcalc_text PUBLIC ../cpp)  # for the plain types of warpcalc/scenarios.h
target_link_libraries(warpcalc_text
  PUBLIC absl::flat_hash_map absl::status absl::statusor absl::str_format absl::strings
  PRIVATE PkgConfig::icu)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS args/*.cc commands/*.cc io/*.cc process/*.cc)
add_executable(warpcalc main.cc runner.cc ${sources})
target_link_libraries(warpcalc PRIVATE warpcalc_load warpcalc_text CLI11::CLI11 Threads::Threads)
warpcalc_optimise_lightly(
  runner.cc args/file_flags.cc args/parser.cc commands/book/flags.cc commands/info.cc commands/pi.cc
  commands/risk/flags.cc commands/risk/page.cc commands/simulate.cc)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands/risk/page.css)
file(READ commands/risk/page.css style)
file(CONFIGURE OUTPUT risk_page_style.inc CONTENT [[R"style(@style@)style"]] @ONLY)
set_property(SOURCE commands/risk/page.cc PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
