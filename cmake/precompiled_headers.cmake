# Parsing the standard library, Abseil, protobuf and GoogleTest takes about a third of a source's
# compile time, so targets share precompiled headers.

# warpcalc_precompile(NAME [HEADERS ...] [LIBRARIES ...] FOR TARGET...)
# Precompiles the usual headers, and HEADERS from LIBRARIES, with the calling folder's flags. The
# targets must have the same flags.
function(warpcalc_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;LIBRARIES;FOR")
  file(CONFIGURE OUTPUT empty.cc CONTENT "")  # a target needs a source
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
  target_link_libraries(${name} PRIVATE absl::statusor ${given_LIBRARIES})
  target_precompile_headers(${name} PRIVATE
    <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <mutex> <random> <sstream> <thread>
    <absl/status/statusor.h> <absl/strings/str_cat.h> <absl/strings/str_format.h>
    <absl/strings/str_split.h> ${given_HEADERS})
  foreach(target ${given_FOR})
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()
