add_library(warpcalc_pem STATIC pem.cc)
target_link_libraries(warpcalc_pem PRIVATE OpenSSL::SSL)
