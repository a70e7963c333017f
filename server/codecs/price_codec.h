#pragma once

#include "gpu/pricing/pricer.h"
#include "server/codecs/book_message.h"
#include "server/codecs/typed_codec.h"

namespace warpcalc::server {

// What one row of a book takes, at most.
struct RowNeeds {
  uint64_t reply_bytes = 1;
  uint64_t host_bytes = 1;
  double seconds = 0;  // of the whole device, in its first pass
};

// Cuts each message's book into the parts that `MakePart` makes.
template <class StreamRequest, class StreamResponse>
class BookCodec : public TypedCodec<StreamRequest, StreamResponse> {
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
    const RowCutter::Run run = cutter_.Cut(std::max<uint64_t>(most_rows, 1));
    return MakePart(book_, run, run.rows.count * needs_.host_bytes);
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

  virtual std::unique_ptr<Part> MakePart(std::shared_ptr<const BookMessage> book,
                                         const RowCutter::Run& run, uint64_t host_bytes) = 0;

 private:
  std::shared_ptr<const BookMessage> book_;
  RowNeeds needs_;
  RowCutter cutter_;
};

class PriceCodec final : public BookCodec<v1::PriceStreamRequest, v1::PriceStreamResponse> {
 public:
  using BookCodec::BookCodec;

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override;
  std::unique_ptr<Part> MakePart(std::shared_ptr<const BookMessage> book, const RowCutter::Run& run,
                                 uint64_t host_bytes) override;

  pricing::PricerSettings settings_;
};

class ImpliedVolCodec final
    : public BookCodec<v1::ImpliedVolStreamRequest, v1::ImpliedVolStreamResponse> {
 public:
  using BookCodec::BookCodec;

 private:
  absl::Status Take(std::shared_ptr<const Request> request) override;
  std::unique_ptr<Part> MakePart(std::shared_ptr<const BookMessage> book, const RowCutter::Run& run,
                                 uint64_t host_bytes) override;
};

}  // namespace warpcalc::server
