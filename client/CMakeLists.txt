add_library(warpcalc_client STATIC 
  cpp/bigint_arrays.cc cpp/client.cc cpp/long_messages.cc cpp/operation.cc cpp/pi_stream.cc
  cpp/price_arrays.cc cpp/scan_arrays.cc cpp/scan_stream.cc cpp/servers.cc)
target_include_directories(warpcalc_client PUBLIC cpp)
target_link_libraries(warpcalc_client
  PUBLIC warpcalc_messages absl::status absl::statusor PRIVATE warpcalc_stubs absl::cord)

add_executable(warpcalc
  cli/bigint.cc cli/csv.cc cli/files.cc cli/info.cc cli/main.cc cli/numbers.cc cli/pi.cc
  cli/price.cc cli/report.cc cli/npy.cc cli/scan.cc cli/scan_input.cc cli/scan_type.cc
  cli/spool.cc cli/table.cc)
target_link_libraries(warpcalc PRIVATE
  warpcalc_client absl::str_format absl::strings CLI11::CLI11 nlohmann_json::nlohmann_json)
warpcalc_optimise_lightly(cpp/servers.cc cli/info.cc cli/main.cc cli/pi.cc)
