file(GLOB workloads CONFIGURE_DEPENDS workloads/*.cc)
add_library(warpcalc_client STATIC
  addresses.cc client.cc contracts.cc credentials.cc failure.cc operation.cc patience.cc servers.cc
  ${workloads})
add_library(warpcalc::client ALIAS warpcalc_client)
set_target_properties(warpcalc_client PROPERTIES EXPORT_NAME client)
target_include_directories(warpcalc_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(warpcalc_client PUBLIC cxx_std_20)
target_link_libraries(warpcalc_client PUBLIC warpcalc_messages absl::status absl::statusor
  PRIVATE warpcalc_pem gRPC::grpc++ absl::cord absl::str_format absl::strings Threads::Threads)
warpcalc_optimise_lightly(credentials.cc servers.cc)
