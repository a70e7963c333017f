add_executable(verify-rsa verify_rsa.cc)
target_link_libraries(verify-rsa PRIVATE warpcalc_client PkgConfig::gmp)
