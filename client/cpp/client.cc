#include "warpcalc/client.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>
#include <thread>

#include "absl/strings/cord.h"
#include "client/cpp/long_messages.h"
#include "warpcalc/v1/service.grpc.pb.h"

namespace warpcalc::client {
namespace {

using Stub = v1::WarpcalcService::Stub;

constexpr const char* kDetailType = "type.googleapis.com/warpcalc.v1.ErrorDetail";

template <class Reader, class StreamResponse, class Take>
absl::Status ReadAll(Reader& reader, grpc::ClientContext& context, StreamResponse reply,
                     Take take) {
  while (reader.Read(&reply)) {
    if (absl::Status status = take(reply); !status.ok()) {
      context.TryCancel();
      while (reader.Read(&reply)) {
      }
      return status;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsOf(const Options& options) {
  if (!std::ranges::all_of(options.token, [](char c) { return c > ' ' && c <= '~'; }))
    return absl::InvalidArgumentError("a token is one word of printable ASCII");
  bool tls = options.tls;
  grpc::SslCredentialsOptions pem;
  for (const auto& [path, text] : {std::pair(options.tls_ca, &pem.pem_root_certs),
                                   {options.tls_cert, &pem.pem_cert_chain},
                                   {options.tls_key, &pem.pem_private_key}}) {
    if (path.empty()) continue;
    std::ostringstream content;
    if (!(content << std::ifstream(path).rdbuf()))
      return absl::InvalidArgumentError("cannot read " + path);
    *text = std::move(content).str();
    tls = true;
  }
  if (options.tls_cert.empty() != options.tls_key.empty())
    return absl::InvalidArgumentError("a client's certificate and its key go together");
  return tls ? grpc::SslCredentials(pem) : grpc::InsecureChannelCredentials();
}

}  // namespace

class Client::Connection {
 public:
  explicit Connection(const Options& options) : options_(options) {
    const auto credentials = CredentialsOf(options);
    unfit_ = credentials.status();
    if (!unfit_.ok()) return;
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // each client has its own connection
    // gRPC's hidden retries have no limit, and can spin on a connection that a server is closing.
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    arguments.SetMaxReceiveMessageSize(-1);  // the server bounds its replies
    stub_ = v1::WarpcalcService::NewStub(
        grpc::CreateCustomChannel(options.address, *credentials, arguments));
  }

  template <class Request, class Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request) const {
    if (!unfit_.ok()) return unfit_;
    Response response;
    const grpc::Status status = ((*stub_).*method)(NewContext().get(), request, &response);
    if (!status.ok()) return FromGrpc(status);
    return response;
  }

  template <class In, class Out, class Request, class Response>
  absl::Status TwoWay(
      std::unique_ptr<grpc::ClientReaderWriter<In, Out>> (Stub::*method)(grpc::ClientContext*),
      const Source<Request>& source, const Sink<Response>& sink) const {
    if (!unfit_.ok()) return unfit_;
    const auto context = NewContext();
    const auto stream = ((*stub_).*method)(context.get());
    absl::Status source_status;
    std::jthread writer([&] {
      for (In message;; message.Clear()) {
        const absl::StatusOr<bool> more = source(*message.mutable_batch());
        source_status = more.status();
        if (!more.value_or(false) ||
            !WriteInParts<In>(message, [&](const In& part) { return stream->Write(part); }))
          break;
      }
      stream->WritesDone();
    });
    Out whole;
    absl::Status status = ReadAll(*stream, *context, Out(), [&](Out& reply) {
      return JoinParts(reply, whole) ? sink(whole.batch()) : absl::OkStatus();
    });
    writer.join();
    status.Update(FromGrpc(stream->Finish()));
    status.Update(source_status);
    return status;
  }

  absl::Status PiStream(const v1::PiRequest& request, const Sink<v1::PiResponse>& sink) const {
    if (!unfit_.ok()) return unfit_;
    v1::PiStreamRequest message;
    *message.mutable_run() = request;
    const auto context = NewContext();
    const auto stream = stub_->PiStream(context.get(), message);
    absl::Status status =
        ReadAll(*stream, *context, v1::PiStreamResponse(),
                [&](const v1::PiStreamResponse& reply) { return sink(reply.run()); });
    status.Update(FromGrpc(stream->Finish()));
    return status;
  }

 private:
  std::unique_ptr<grpc::ClientContext> NewContext() const {
    auto context = std::make_unique<grpc::ClientContext>();
    if (!options_.token.empty()) context->AddMetadata("authorization", "Bearer " + options_.token);
    if (options_.timeout_seconds) {
      context->set_deadline(std::chrono::system_clock::now() +
                            std::chrono::duration_cast<std::chrono::microseconds>(
                                std::chrono::duration<double>(*options_.timeout_seconds)));
    }
    return context;
  }

  absl::Status FromGrpc(const grpc::Status& status) const {
    absl::Status result(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
    v1::ErrorStatus trailer;
    if (trailer.ParseFromString(status.error_details()) && !trailer.details().empty()) {
      result.SetPayload(kDetailType, absl::Cord(trailer.details(0).value()));
    } else if (absl::IsUnavailable(result)) {
      return absl::UnavailableError("cannot reach " + options_.address +
                                    "; is warpcalcd running there, with the same use of TLS? (" +
                                    status.error_message() + ")");
    }
    return result;
  }

  Options options_;
  absl::Status unfit_;  // why the options cannot be used
  std::unique_ptr<Stub> stub_;
};

Client::Client(const Options& options) : connection_(std::make_shared<Connection>(options)) {}

absl::StatusOr<v1::GetInfoResponse> Client::GetInfo() const {
  return connection_->Unary(&Stub::GetInfo, v1::GetInfoRequest());
}

absl::StatusOr<v1::PriceResponse> Client::Price(const v1::PriceRequest& request) const {
  return connection_->Unary(&Stub::Price, request);
}

absl::StatusOr<v1::ImpliedVolResponse> Client::ImpliedVol(
    const v1::ImpliedVolRequest& request) const {
  return connection_->Unary(&Stub::ImpliedVol, request);
}

absl::StatusOr<v1::PiResponse> Client::Pi(const v1::PiRequest& request) const {
  return connection_->Unary(&Stub::Pi, request);
}

absl::StatusOr<v1::ScanResponse> Client::Scan(const v1::ScanRequest& request) const {
  return connection_->Unary(&Stub::Scan, request);
}

absl::StatusOr<v1::BigintResponse> Client::Bigint(const v1::BigintRequest& request) const {
  return connection_->Unary(&Stub::Bigint, request);
}

absl::Status Client::PriceStream(const Source<v1::PriceRequest>& source,
                                 const Sink<v1::PriceResponse>& sink) const {
  return connection_->TwoWay(&Stub::PriceStream, source, sink);
}

absl::Status Client::ImpliedVolStream(const Source<v1::ImpliedVolRequest>& source,
                                      const Sink<v1::ImpliedVolResponse>& sink) const {
  return connection_->TwoWay(&Stub::ImpliedVolStream, source, sink);
}

absl::Status Client::PiStream(const v1::PiRequest& request,
                              const Sink<v1::PiResponse>& sink) const {
  return connection_->PiStream(request, sink);
}

absl::Status Client::ScanStream(const Source<v1::ScanRequest>& source,
                                const Sink<v1::ScanResponse>& sink) const {
  return connection_->TwoWay(&Stub::ScanStream, source, sink);
}

absl::Status Client::BigintStream(const Source<v1::BigintRequest>& source,
                                  const Sink<v1::BigintResponse>& sink) const {
  return connection_->TwoWay(&Stub::BigintStream, source, sink);
}

v1::ErrorDetail DetailOf(const absl::Status& status) {
  v1::ErrorDetail detail;
  if (!detail.ParseFromString(std::string(status.GetPayload(kDetailType).value_or(absl::Cord()))))
    detail.Clear();
  return detail;
}

}  // namespace warpcalc::client
