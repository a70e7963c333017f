// What the workloads that take a book of options share.
#pragma once

#include <algorithm>

#include "gpu/pricing/pricer.h"
#include "server/codecs/common/typed_codec.h"
#include "server/codecs/pricing/book_message.h"

namespace warpcalc::server {

// A row's first solve on the slow grid, which is what a hard row usually takes.
inline constexpr double kSlowGridCost = 3e7;

// The enums list the methods in the same order, and so they do the statuses, from 0 and from 1.
static_assert(static_cast<int>(pricing::Method::kSimulation) == v1::PricingMethod_MAX);
static_assert(static_cast<int>(pricing::RowStatus::kOpen) == v1::PriceStatus_MAX);

template <class From, class To>
void EncodeColumn(const std::vector<From>& column, google::protobuf::RepeatedField<To>& field,
                  int shift) {
  field.Reserve(static_cast<int>(column.size()));
  for (const From value : column)
    field.AddAlreadyReserved(static_cast<To>(static_cast<int>(value) + shift));
}

inline void EncodeColumn(const std::vector<double>& column,
                         google::protobuf::RepeatedField<double>& field) {
  field.Add(column.begin(), column.end());
}

// What one row of a book takes, at most.
struct RowNeeds {
  uint64_t reply_bytes = 1;
  uint64_t host_bytes = 1;
  double seconds = 0;  // of the whole device, in its first task
};

// The rows behind one reply.
struct BookRun {
  std::shared_ptr<const BookMessage> message;
  RowCutter::Run place;
  uint64_t host_bytes;
  const DeviceInfo& device;
};

// Takes a run of rows through the tasks of a `Solver`.
template <class StreamResponse, class Solver>
class BookPart : public TypedPart<StreamResponse> {
 public:
  explicit BookPart(BookRun run) : run_(std::move(run)) {}

  uint64_t host_bytes() const final { return run_.host_bytes; }

  absl::StatusOr<Jobs> Prepare() final {
    solver_ = MakeSolver(run_.message->book().Rows(run_.place.rows.first, run_.place.rows.count));
    return solver_->NextJobs();
  }

  Jobs Continue() final { return solver_->NextJobs(); }

  absl::Status Encode(const Usage& usage) final {
    this->reply().set_first_row(run_.place.first_in_stream);
    auto& batch = *this->reply().mutable_batch();
    EncodeColumn(solver_->results().statuses, *batch.mutable_status(), 1);
    batch.set_model(ModelOnWire(run_.message->book().model));
    EncodeUsage(usage, run_.device, *batch.mutable_usage());
    EncodeResults(solver_->results());
    return absl::OkStatus();
  }

 private:
  virtual std::unique_ptr<Solver> MakeSolver(const pricing::BookView& rows) = 0;
  virtual void EncodeResults(const pricing::Results& results) = 0;

  BookRun run_;
  std::unique_ptr<Solver> solver_;
};

// Cuts each message's book into the parts that `MakePart` makes.
template <class StreamRequest>
class BookCodec : public TypedCodec<StreamRequest> {
 public:
  using BookCodec::TypedCodec::TypedCodec;

  absl::StatusOr<std::unique_ptr<Part>> Next() final {
    if (!cutter_.has_more()) {
      book_.reset();
      return nullptr;
    }
    const CodecOptions& options = this->options();
    uint64_t most_rows = book_->book().rows;
    if (options.streaming) {
      const auto in_time =
          static_cast<uint64_t>(std::min(kMaxWorkSeconds / needs_.seconds / 4, 1e9));
      most_rows = std::min({options.reply_bytes() / needs_.reply_bytes,
                            options.part_host_bytes() / needs_.host_bytes, in_time});
    }
    const RowCutter::Run place = cutter_.Cut(std::max<uint64_t>(most_rows, 1));
    return MakePart({book_, place, place.rows.count * needs_.host_bytes, *options.device});
  }

 protected:
  absl::Status Begin(absl::StatusOr<std::shared_ptr<const BookMessage>> book,
                     const RowNeeds& needs) {
    if (!book.ok()) return book.status();
    book_ = *std::move(book);
    needs_ = needs;
    needs_.host_bytes += book_->bytes_per_row() + 3 * needs.reply_bytes;
    const uint64_t reply_bytes = book_->book().rows * needs.reply_bytes;
    if (!this->options().streaming && reply_bytes > this->options().reply_bytes())
      return this->options().ReplyTooLarge(reply_bytes);
    cutter_.BeginMessage(book_->book().rows);
    return absl::OkStatus();
  }

 private:
  virtual std::unique_ptr<Part> MakePart(BookRun run) = 0;

  std::shared_ptr<const BookMessage> book_;
  RowNeeds needs_;
  RowCutter cutter_;
};

}  // namespace warpcalc::server
