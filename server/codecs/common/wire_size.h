#pragma once

#include <cstdint>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/coded_stream.h"

namespace warpcalc::server {

// An upper bound on the memory that parsing `wire` as a `type` takes, found without parsing it. A
// byte on the wire can become dozens. Past any damage it assumes the worst of the `bytes` in all.
uint64_t ParsedBytes(google::protobuf::io::CodedInputStream& wire, uint64_t bytes,
                     const google::protobuf::Descriptor& type);

}  // namespace warpcalc::server
