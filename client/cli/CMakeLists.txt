# The readers take any std::istream, and need neither protobuf nor CLI11.
add_library(warpcalc_text STATIC
  text/book/reader.cc text/book/names.cc text/book/times.cc text/book/units.cc text/calendar.cc
  text/sheet/cells.cc text/book/chain.cc text/sheet/columns.cc text/sheet/csv.cc text/book/curves.cc text/dates.cc
  text/sheet/decoder.cc text/sheet/formats.cc text/bigint/integers.cc text/scan/npy.cc text/numbers.cc text/numeral.cc
  text/scan/type.cc text/scan/series.cc text/sheet/sheet.cc text/sheet/sides.cc text/book/symbols.cc text/words.cc)
target_link_libraries(warpcalc_text
  PUBLIC absl::flat_hash_map absl::status absl::statusor absl::str_format absl::strings
  PRIVATE PkgConfig::icu)

add_executable(warpcalc
  args/command.cc commands/completion.cc io/console.cc io/echo.cc io/input.cc process/local_server.cc main.cc io/output.cc args/parser.cc
  io/printer.cc io/report.cc runner.cc process/signals.cc io/spool.cc
  commands/bigint.cc commands/book/flags.cc commands/info.cc commands/load.cc commands/pi.cc
  commands/price.cc commands/book/faults.cc commands/scan.cc commands/scan/gaps.cc
  commands/scan/groups.cc commands/scan/input.cc commands/scan/output.cc)
target_link_libraries(warpcalc PRIVATE warpcalc_load warpcalc_text CLI11::CLI11 Threads::Threads)
warpcalc_optimise_lightly(args/parser.cc runner.cc commands/book/flags.cc commands/info.cc commands/pi.cc)
