# The call life cycle, with neither gRPC nor protobuf in it.
add_library(warpcalc_call STATIC call.cc host_pool.cc)
target_link_libraries(warpcalc_call PUBLIC warpcalc_gpu)

add_library(warpcalc_codecs STATIC
  codecs/bigint_batch.cc codecs/bigint_codec.cc codecs/bigint_part.cc
   codecs/columns.cc codecs/integer_column.cc codecs/pi_codec.cc
  codecs/book_message.cc codecs/price_codec.cc codecs/scan_codec.cc codecs/scan_items.cc)
target_link_libraries(warpcalc_codecs PUBLIC warpcalc_gpu warpcalc_messages)

add_library(warpcalc_server STATIC
  access.cc config.cc container.cc grpc_server.cc http_server.cc log.cc metrics.cc resources.cc
  self_test.cc serve.cc)
target_link_libraries(warpcalc_server PUBLIC warpcalc_gpu PRIVATE
  warpcalc_call warpcalc_codecs warpcalc_stubs gRPC::grpc++_reflection prometheus-cpp::core
  CLI11::CLI11 httplib::httplib nlohmann_json::nlohmann_json spdlog::spdlog)
# cpp-httplib looks names up with a function that is in libanl before glibc 2.34.
target_link_libraries(warpcalc_server PRIVATE anl)
warpcalc_optimise_lightly(config.cc http_server.cc log.cc resources.cc self_test.cc serve.cc)

add_executable(warpcalcd main.cc)
target_link_libraries(warpcalcd PRIVATE warpcalc_server warpcalc_descriptor)
