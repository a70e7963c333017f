set(out ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} warpcalc/v1/*.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.cc" OUTPUT_VARIABLE message_sources)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.h" OUTPUT_VARIABLE message_headers)
set(service ${out}/warpcalc/v1/service.grpc.pb)

add_custom_command(
  OUTPUT ${message_sources} ${message_headers}
  COMMAND protobuf::protoc --cpp_out=${out} ${protos}
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(
  OUTPUT ${service}.cc ${service}.h
  COMMAND protobuf::protoc --grpc_out=${out} warpcalc/v1/service.proto
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

set(descriptor ${out}/warpcalc/v1/service.pb.cc)
list(REMOVE_ITEM message_sources ${descriptor})

# Two libraries, so that code which only reads messages never sees gRPC's slow headers.
add_library(warpcalc_messages STATIC ${message_sources})
target_include_directories(warpcalc_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(warpcalc_messages PUBLIC protobuf::libprotobuf)
target_compile_options(warpcalc_messages PRIVATE -w)

# Nothing refers to the service's own descriptor, which reflection needs, so a linker would leave it
# out of an archive. As an object it is always linked.
add_library(warpcalc_descriptor OBJECT ${descriptor})
target_link_libraries(warpcalc_descriptor PUBLIC warpcalc_messages)
target_compile_options(warpcalc_descriptor PRIVATE -w)

add_library(warpcalc_stubs STATIC ${service}.cc)
target_link_libraries(warpcalc_stubs PUBLIC warpcalc_messages gRPC::grpc++)
target_compile_options(warpcalc_stubs PRIVATE -w -O1)
