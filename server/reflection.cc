#include "server/reflection.h"

#include <algorithm>
#include <vector>

#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/unknown_field_set.h"
#include "gpu/core/error.h"

namespace warpcalc::server {
namespace {

namespace protobuf = google::protobuf;

// Field numbers, since gRPC does not install the protocol's messages.
enum Question : uint8_t { kFileByName = 3, kFileOfSymbol = 4, kExtensionsOf = 6, kServices = 7 };
enum Answer : uint8_t { kAsked = 2, kFiles = 4, kExtensions = 5, kServiceList = 6, kError = 7 };

std::string Field(int number, const std::string& bytes) {
  protobuf::UnknownFieldSet fields;
  fields.AddLengthDelimited(number, bytes);
  std::string wire;
  return fields.SerializeToString(&wire) ? wire : "";
}

std::string NotFound() {
  const std::string code = {'\x08', static_cast<char>(absl::StatusCode::kNotFound)};
  return Field(kError, code + Field(2, "no such file or symbol"));
}

// The file, and then all that it imports.
std::string Files(const protobuf::FileDescriptor* first) {
  if (first == nullptr) return NotFound();
  std::string wire;
  std::vector files = {first};
  for (size_t next = 0; next < files.size(); ++next) {
    const protobuf::FileDescriptor& file = *files[next];
    protobuf::FileDescriptorProto description;
    file.CopyTo(&description);
    wire += Field(1, description.SerializeAsString());
    for (int i = 0; i < file.dependency_count(); ++i) {
      if (std::ranges::count(files, file.dependency(i)) == 0) files.push_back(file.dependency(i));
    }
  }
  return Field(kFiles, wire);
}

std::string AnswerTo(int question, const std::string& name) {
  const protobuf::DescriptorPool& pool = *protobuf::DescriptorPool::generated_pool();
  switch (question) {
    case kFileByName:
      return Files(pool.FindFileByName(name));
    case kFileOfSymbol:
      return Files(pool.FindFileContainingSymbol(name));
    case kExtensionsOf:
      if (pool.FindMessageTypeByName(name) == nullptr) return NotFound();
      return Field(kExtensions, Field(1, name));
    case kServices:
      return Field(kServiceList,
                   Field(1, Field(1, kServiceName)) + Field(1, Field(1, "grpc.health.v1.Health")));
    default:
      return NotFound();
  }
}

}  // namespace

absl::StatusOr<std::string> Reflect(const std::string& request) {
  protobuf::UnknownFieldSet fields;
  if (fields.ParseFromString(request)) {
    for (int i = 0; i < fields.field_count(); ++i) {
      const protobuf::UnknownField& field = fields.field(i);
      if (field.number() >= kFileByName &&
          field.type() == protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
        return Field(kAsked, request) +
               AnswerTo(field.number(), std::string(field.length_delimited()));
      }
    }
  }
  return InvalidField("message", "no question", "a ServerReflectionRequest");
}

}  // namespace warpcalc::server
