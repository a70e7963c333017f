#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "client/cli/files.h"
#include "client/cli/npy.h"
#include "client/cli/numbers.h"
#include "client/cli/report.h"
#include "client/cli/scan_input.h"
#include "client/cli/spool.h"

namespace warpcalc::cli {
namespace {

// Writes results in the array's own order: in reverse they wait on a spool until the end.
class ResultWriter {
 public:
  ResultWriter(const ScanFlags& flags, const ScanInput& input, std::ostream& out)
      : input_(input),
        type_(flags.widen ? input.type->Widened() : *input.type),
        reverse_(flags.reverse),
        npy_(flags.output.ends_with(".npy")),
        out_(out) {}

  uint64_t count() const { return count_; }

  // The sending thread hands over the rows that results will be appended to.
  void Expect(std::vector<std::string> rows) {
    if (npy_) return;
    if (reverse_) std::ranges::reverse(rows);
    const std::scoped_lock lock(mutex_);
    std::ranges::move(rows, std::back_inserter(rows_));
  }

  absl::Status Write(const std::string& raw) {
    if (!std::exchange(started_, true)) out_ << Header();
    count_ += raw.size() / type_.bytes;
    const std::string bytes = npy_ ? raw : AsText(raw);
    return reverse_ ? spool_.Push(bytes) : CheckWritten(out_ << bytes);
  }

  absl::Status Finish() {
    if (!started_) out_ << Header();
    absl::StatusOr<bool> more;
    for (std::string bytes; (more = spool_.Pop(bytes)).value_or(false);) out_ << bytes;
    if (npy_ && !input_.shape) out_.seekp(0) << Header();
    return more.ok() ? CheckWritten(out_) : more.status();
  }

 private:
  std::string Header() const {
    if (npy_) return FormatNpyHeader(type_, input_.shape.value_or(std::vector{count_}));
    return input_.header.empty() ? "" : input_.header + ",result\n";
  }

  std::string AsText(const std::string& raw) {
    const size_t count = raw.size() / type_.bytes;
    const std::scoped_lock lock(mutex_);
    const size_t rows = std::min(rows_.size(), count);
    std::string text;
    for (size_t i = 0; i < count; ++i) {
      if (i < rows) (text += rows_[reverse_ ? rows - 1 - i : i]) += ',';
      type_.print(&raw[i * type_.bytes], text);
      text += '\n';
    }
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<ptrdiff_t>(rows));
    return text;
  }

  const ScanInput& input_;
  const ScanType& type_;
  bool reverse_;
  bool npy_;
  std::ostream& out_;
  bool started_ = false;
  uint64_t count_ = 0;
  Spool spool_;

  std::mutex mutex_;              // guards rows_
  std::deque<std::string> rows_;  // in the order of the scan
};

// What every message has.
absl::StatusOr<v1::ScanRequest> CommonPart(const ScanFlags& flags, const ScanInput& input) {
  if (flags.by && !flags.column) return absl::InvalidArgumentError("--by needs --column");
  if (flags.coefficient.has_value() != (flags.op == v1::SCAN_OP_LINEAR))
    return absl::InvalidArgumentError("--op linear and --coefficient go together");
  v1::ScanRequest request;
  v1::ScanSettings& settings = *request.mutable_settings();
  settings.set_op(flags.op);
  settings.set_dtype(input.type->dtype);
  settings.set_exclusive(flags.exclusive);
  settings.set_reverse(flags.reverse);
  settings.set_widen(flags.widen);
  settings.set_row_length(input.row_length);
  if (flags.wrap) settings.set_overflow(v1::OVERFLOW_WRAP);

  const auto unfit = [](const std::string& flag, const std::string& text, const ScanType& type) {
    return absl::InvalidArgumentError(flag + ": got \"" + text +
                                      "\", expected a number that fits " + std::string(type.name));
  };
  const ScanType& result = flags.widen ? input.type->Widened() : *input.type;
  if (flags.initial && !result.parse(*flags.initial, *settings.mutable_initial()->mutable_raw()))
    return unfit("--initial", *flags.initial, result);
  if (flags.coefficient && (!flags.column || ParseNumber<double>(*flags.coefficient)) &&
      !input.type->parse(*flags.coefficient, *request.mutable_coefficients()->mutable_raw())) {
    return unfit("--coefficient", *flags.coefficient, *input.type);
  }
  return request;
}

}  // namespace

Outcome Run(const client::Client& client, const ScanFlags& flags, std::ostream& out) {
  const absl::StatusOr<std::unique_ptr<ScanInput>> input = ScanInput::Open(flags);
  if (!input.ok()) return input.status();
  const absl::StatusOr<v1::ScanRequest> common = CommonPart(flags, **input);
  if (!common.ok()) return common.status();

  ResultWriter writer(flags, **input, out);
  Report report;
  absl::Status status = client.ScanStream(
      [&](v1::ScanRequest& request) {
        Stretch stretch;
        const absl::StatusOr<bool> more = (*input)->Read(stretch);
        request = std::move(stretch.request);
        request.MergeFrom(*common);
        writer.Expect(std::move(stretch.rows));
        return more;
      },
      [&](const v1::ScanResponse& response) {
        report.Add(response.usage());
        return writer.Write(response.items().raw());
      });
  if (status.ok()) status = writer.Finish();
  if (!status.ok()) return status;
  report.Print(writer.count(), "item");
  return 0;
}

}  // namespace warpcalc::cli
