#include "client/cpp/workloads/scan_stream.h"

#include <deque>
#include <mutex>
#include <thread>

namespace warpcalc::client {
namespace {

uint64_t CountOf(const v1::Items& items, v1::DataType dtype, bool widened) {
  const bool is_narrow = !widened && (dtype == v1::DATA_TYPE_I32 || dtype == v1::DATA_TYPE_U32 ||
                                      dtype == v1::DATA_TYPE_F32);
  return items.raw().size() / (is_narrow ? 4 : 8) + items.ints_size() + items.uints_size() +
         items.floats_size();
}

// Keeps each request until all its items are answered, so that another call can send it again.
class ResumableScan {
 public:
  ResumableScan(Operation& operation, const Source<v1::ScanRequest>& source,
                const Sink<v1::ScanResponse>& sink)
      : operation_(operation), source_(source), sink_(sink) {}

  absl::Status Run(size_t lane) {
    const absl::Status status = operation_.Retry(
        lane, [&](const Route& route, bool& progressed) { return Attempt(route, progressed); });
    HandOver();
    sink_status_.Update(status);
    sink_status_.Update(source_status_);
    return sink_status_;
  }

 private:
  using Request = std::shared_ptr<v1::ScanStreamRequest>;

  absl::Status Attempt(const Route& route, bool& progressed) {
    replies_.clear();
    const std::unique_ptr<Stream> stream = operation_.servers().Open(route, "ScanStream");
    std::jthread writer([&, again = unanswered_, token = token_]() mutable {
      Write(*stream, std::move(again), token);
    });
    uint64_t answered = 0;
    for (v1::ScanStreamResponse reply; stream->Read(reply);) {
      std::unique_lock lock(mutex_);
      if (unanswered_.empty()) continue;
      answered += CountOf(reply.batch().items(), settings_.dtype(), settings_.widen());
      replies_.push_back(std::move(*reply.mutable_batch()));
      if (answered < CountOf(unanswered_.front()->batch().items(), settings_.dtype(), false))
        continue;
      unanswered_.pop_front();
      lock.unlock();
      answered = 0;
      progressed = true;
      token_ = replies_.back().resume_token();
      HandOver();
    }
    writer.join();
    return stream->Finish();
  }

  void Write(Stream& stream, std::deque<Request> again, const std::string& token) {
    for (bool first = true;; first = false) {
      const Request request = again.empty() ? ReadSource() : std::move(again.front());
      if (!again.empty()) again.pop_front();
      if (request == nullptr) break;
      if (first && !token.empty()) {
        v1::ScanRequest& batch = *request->mutable_batch();
        if (!batch.has_settings()) *batch.mutable_settings() = settings_;
        batch.set_resume_token(token);
      }
      if (!stream.Write(*request)) break;
    }
    stream.EndWrites();
  }

  Request ReadSource() {
    if (source_ended_) return nullptr;
    auto request = std::make_shared<v1::ScanStreamRequest>();
    const absl::StatusOr<bool> more = source_(*request->mutable_batch());
    source_status_ = more.status();
    source_ended_ = !more.value_or(false);
    if (source_ended_) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(has_settings_, true)) settings_ = request->batch().settings();
    unanswered_.push_back(request);
    return request;
  }

  void HandOver() {
    for (const v1::ScanResponse& reply : std::exchange(replies_, {})) {
      if (sink_status_.ok()) sink_status_ = sink_(reply);
    }
    if (!sink_status_.ok()) operation_.Stop();
  }

  Operation& operation_;
  // The writing thread's.
  const Source<v1::ScanRequest>& source_;
  bool source_ended_ = false;
  absl::Status source_status_;
  // The reading thread's.
  const Sink<v1::ScanResponse>& sink_;
  absl::Status sink_status_;
  std::vector<v1::ScanResponse> replies_;  // to the oldest request
  std::string token_;                      // for the state before it

  std::mutex mutex_;  // guards the rest while there is a writer
  v1::ScanSettings settings_;
  bool has_settings_ = false;
  std::deque<Request> unanswered_;
};

}  // namespace

absl::Status StreamScan(Operation& operation, size_t lane, const Source<v1::ScanRequest>& source,
                        const Sink<v1::ScanResponse>& sink) {
  return ResumableScan(operation, source, sink).Run(lane);
}

absl::Status Client::ScanStream(const Source<v1::ScanRequest>& source,
                                const Sink<v1::ScanResponse>& sink) const {
  Operation operation(*this);
  return StreamScan(operation, operation.servers().NextServer(), source, sink);
}

}  // namespace warpcalc::client
