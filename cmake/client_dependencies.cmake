# What the client library needs. It is installed too, and read by find_package(warpcalc).

set(THREADS_PREFER_PTHREAD_FLAG ON)  # or the flags change when CMake next runs, and all is rebuilt
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
