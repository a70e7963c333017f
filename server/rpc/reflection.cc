#include "server/rpc/reflection.h"

#include <algorithm>
#include <vector>

#include "google/protobuf/descriptor.pb.h"
#include "gpu/core/error.h"
#include "grpc/reflection.pb.h"

namespace warpcalc::server {
namespace {

namespace protobuf = google::protobuf;

using reflection::Request;
using reflection::Response;

// Adds the file, if there is one, and then all that it imports.
void AddFiles(const protobuf::FileDescriptor* first, Response& response) {
  if (first == nullptr) return;
  std::vector files = {first};
  for (size_t next = 0; next < files.size(); ++next) {
    const protobuf::FileDescriptor& file = *files[next];
    protobuf::FileDescriptorProto description;
    file.CopyTo(&description);
    response.mutable_files()->add_descriptors(description.SerializeAsString());
    for (int i = 0; i < file.dependency_count(); ++i) {
      if (std::ranges::count(files, file.dependency(i)) == 0) files.push_back(file.dependency(i));
    }
  }
}

Response AnswerTo(const Request& request) {
  const protobuf::DescriptorPool& pool = *protobuf::DescriptorPool::generated_pool();
  Response response;
  if (request.has_file_named()) {
    AddFiles(pool.FindFileByName(request.file_named()), response);
  } else if (request.has_file_with_symbol()) {
    AddFiles(pool.FindFileContainingSymbol(request.file_with_symbol()), response);
  } else if (request.has_extensions_of() &&
             pool.FindMessageTypeByName(request.extensions_of()) != nullptr) {
    response.mutable_extensions()->set_name(request.extensions_of());
  } else if (request.has_services()) {
    for (const char* name : {kServiceName, "grpc.health.v1.Health"})
      response.mutable_services()->add_services()->set_name(name);
  }
  if (response.answer_case() == Response::ANSWER_NOT_SET) {
    response.mutable_error()->set_code(static_cast<int>(absl::StatusCode::kNotFound));
    response.mutable_error()->set_message("no such file or symbol");
  }
  return response;
}

}  // namespace

absl::StatusOr<std::string> Reflect(const std::string& request) {
  Request parsed;
  if (!parsed.ParseFromString(request) || parsed.question_case() == Request::QUESTION_NOT_SET)
    return InvalidField("message", "no question", "a ServerReflectionRequest");
  Response response = AnswerTo(parsed);
  response.set_request(request);
  return response.SerializeAsString();
}

}  // namespace warpcalc::server
