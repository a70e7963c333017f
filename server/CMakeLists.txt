# The life of a call, with neither gRPC nor protobuf in it.
add_library(warpcalc_call STATIC
  call/call.cc call/computer.cc call/host_pool.cc call/read_turns.cc call/reader.cc call/strand.cc
  memory/admission.cc memory/memory_guard.cc)
target_link_libraries(warpcalc_call PUBLIC warpcalc_gpu)

file(GLOB codecs CONFIGURE_DEPENDS codecs/*/*.cc)
add_library(warpcalc_codecs STATIC ${codecs})
target_link_libraries(warpcalc_codecs PUBLIC warpcalc_call warpcalc_messages)

# gRPC's own protocols.
set(out ${CMAKE_CURRENT_BINARY_DIR}/rpc)
set(health ${out}/grpc/health/v1/health.pb)
set(reflection ${out}/grpc/reflection.pb)
file(MAKE_DIRECTORY ${out})
add_custom_command(
  OUTPUT ${health}.cc ${health}.h ${reflection}.cc ${reflection}.h
  COMMAND protobuf::protoc --cpp_out=${out} grpc/health/v1/health.proto grpc/reflection.proto
  DEPENDS rpc/grpc/health/v1/health.proto rpc/grpc/reflection.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/rpc)
set_source_files_properties(${health}.cc ${reflection}.cc PROPERTIES COMPILE_OPTIONS "-w;-O1")
add_library(warpcalc_protocols STATIC ${reflection}.cc)
target_include_directories(warpcalc_protocols SYSTEM PUBLIC ${out})
target_link_libraries(warpcalc_protocols PUBLIC protobuf::libprotobuf)
# Nothing refers to it but by name, so like warpcalc_descriptor it is linked as an object.
add_library(warpcalc_health OBJECT ${health}.cc)
target_link_libraries(warpcalc_health PUBLIC warpcalc_protocols)

# The parsers of everything but a workload's messages, which the fuzzers link without gRPC.
add_library(warpcalc_settings STATIC
  access/access.cc config/config.cc config/container.cc net/http_message.cc observe/call_id.cc
  rpc/reflection.cc)
target_link_libraries(warpcalc_settings PUBLIC warpcalc_gpu PRIVATE
  CLI11::CLI11 warpcalc_pem warpcalc_protocols)

add_library(warpcalc_server STATIC
  access/live_access.cc app/resources.cc app/serve.cc memory/heap.cc net/socket.cc
  net/socket_file.cc observe/call_log.cc observe/client_metrics.cc observe/http_server.cc
  observe/log.cc observe/metrics.cc rpc/connections.cc rpc/grpc_server.cc)
target_link_libraries(warpcalc_server PUBLIC warpcalc_settings PRIVATE
  warpcalc_codecs gRPC::grpc++ prometheus-cpp::core nlohmann_json::nlohmann_json spdlog::spdlog)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS observe/status_page.html)
file(READ observe/status_page.html page)
file(CONFIGURE OUTPUT status_page.inc CONTENT [[R"page(@page@)page"]] @ONLY)
set_property(SOURCE observe/http_server.cc PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
warpcalc_optimise_lightly(app/resources.cc app/serve.cc config/config.cc observe/log.cc)

if(TARGET absl::log_initialize)
  target_link_libraries(warpcalc_server PRIVATE
    absl::log_globals absl::log_initialize absl::log_sink_registry)
  set_property(SOURCE observe/log.cc PROPERTY COMPILE_DEFINITIONS WARPCALC_HAS_ABSL_LOG)
endif()

add_executable(warpcalcd app/main.cc)
target_link_libraries(warpcalcd PRIVATE warpcalc_server warpcalc_descriptor warpcalc_health)
