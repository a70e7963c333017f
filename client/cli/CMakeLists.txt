# The readers take any std::istream, and need neither protobuf nor CLI11.
add_library(warpcalc_text STATIC
  text/book.cc text/book_names.cc text/book_times.cc text/book_units.cc text/calendar.cc
  text/cells.cc text/chain.cc text/columns.cc text/csv.cc text/curves.cc text/dates.cc
  text/decoder.cc text/formats.cc text/integers.cc text/npy.cc text/numbers.cc text/numeral.cc
  text/scan_type.cc text/series.cc text/sheet.cc text/sides.cc text/symbols.cc text/words.cc)
target_link_libraries(warpcalc_text
  PUBLIC absl::flat_hash_map absl::status absl::statusor absl::str_format absl::strings
  PRIVATE PkgConfig::icu)

add_executable(warpcalc
  command.cc completion.cc console.cc echo.cc input.cc local_server.cc main.cc output.cc parser.cc
  printer.cc report.cc runner.cc signals.cc spool.cc
  commands/bigint.cc commands/book_flags.cc commands/info.cc commands/load.cc commands/pi.cc
  commands/price.cc commands/price_faults.cc commands/scan.cc commands/scan_gaps.cc
  commands/scan_groups.cc commands/scan_input.cc commands/scan_output.cc)
target_link_libraries(warpcalc PRIVATE warpcalc_load warpcalc_text CLI11::CLI11 Threads::Threads)
warpcalc_optimise_lightly(parser.cc runner.cc commands/book_flags.cc commands/info.cc commands/pi.cc)
