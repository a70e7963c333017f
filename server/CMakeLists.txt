# The call life cycle, with neither gRPC nor protobuf in it.
add_library(warpcalc_call STATIC call.cc host_pool.cc read_turns.cc memory_guard.cc)
target_link_libraries(warpcalc_call PUBLIC warpcalc_gpu)

add_library(warpcalc_codecs STATIC
  codecs/bigint_batch.cc codecs/bigint_codec.cc codecs/bigint_part.cc
  codecs/columns.cc codecs/integer_column.cc codecs/pi_codec.cc
  codecs/book_message.cc codecs/book_tables.cc codecs/price_codec.cc codecs/scan_codec.cc
  codecs/scan_items.cc codecs/wire_size.cc reflection.cc)
target_link_libraries(warpcalc_codecs PUBLIC warpcalc_gpu warpcalc_messages)

add_library(warpcalc_settings STATIC
  access.cc call_id.cc config.cc container.cc http_message.cc)
target_link_libraries(warpcalc_settings PUBLIC warpcalc_gpu PRIVATE CLI11::CLI11 warpcalc_pem)

add_library(warpcalc_server STATIC
  call_log.cc client_metrics.cc connections.cc grpc_server.cc heap.cc http_server.cc
  live_access.cc log.cc metrics.cc resources.cc self_test.cc serve.cc socket.cc)
target_link_libraries(warpcalc_server PUBLIC warpcalc_settings PRIVATE
  warpcalc_call warpcalc_codecs gRPC::grpc++ prometheus-cpp::core
  nlohmann_json::nlohmann_json spdlog::spdlog)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS status_page.html)
file(READ status_page.html page)
file(CONFIGURE OUTPUT status_page.inc CONTENT [[R"page(@page@)page"]] @ONLY)
set_property(SOURCE http_server.cc PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
warpcalc_optimise_lightly(config.cc log.cc resources.cc self_test.cc serve.cc)

if(TARGET absl::log_initialize)
  target_link_libraries(warpcalc_server PRIVATE
    absl::log_globals absl::log_initialize absl::log_sink_registry)
  set_property(SOURCE log.cc PROPERTY COMPILE_DEFINITIONS WARPCALC_HAS_ABSL_LOG)
endif()

# Only reflection uses it, so like warpcalc_descriptor it is linked as an object.
set(health ${CMAKE_CURRENT_BINARY_DIR}/grpc/health/v1/health.pb)
add_custom_command(
  OUTPUT ${health}.cc ${health}.h
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} grpc/health/v1/health.proto
  DEPENDS grpc/health/v1/health.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_library(warpcalc_health OBJECT ${health}.cc)
target_include_directories(warpcalc_health PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(warpcalc_health PUBLIC protobuf::libprotobuf)
target_compile_options(warpcalc_health PRIVATE -w -O1)

add_executable(warpcalcd main.cc)
target_link_libraries(warpcalcd PRIVATE warpcalc_server warpcalc_descriptor warpcalc_health)
