# The programs' other libraries, under the names that conda-forge and the distributions share.

find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmpxx gmp)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
