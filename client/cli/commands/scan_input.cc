#include "client/cli/commands/scan_input.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <span>
#include <utility>

#include "absl/strings/match.h"
#include "client/cli/input.h"
#include "client/cli/spool.h"
#include "client/cli/text/npy.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kBytesPerMessage = size_t{1} << 20;

// Scans along the last axis, and in reverse reads the file backwards.
class NpyInput final : public ScanInput {
 public:
  explicit NpyInput(const ScanSource& source) : source_(source) {}

  absl::Status Start() {
    const auto error = [&](std::string_view message) {
      return Invalid("%s: %s", source_.file, message);
    };
    file_.open(source_.file, std::ios::binary);
    if (!file_) return error(std::strerror(errno));
    const absl::StatusOr<NpyHeader> array = ReadNpyHeader(file_);
    if (!array.ok()) return error(std::string(array.status().message()));
    type = array->type;
    const std::vector<uint64_t>& sizes = shape.emplace(array->shape);
    big_endian_ = array->big_endian;
    row_length = source_.series.row_length;
    if (row_length == 0 && sizes.size() > 1) row_length = sizes.back();
    first_ = file_.tellg();
    size_ = static_cast<std::streamoff>(array->items * type->bytes);
    end_ = first_ + size_;
    if (file_.seekg(0, std::ios::end).tellg() != end_)
      return error("its length does not match its shape");
    if (source_.dtype != nullptr && source_.dtype != type)
      return error("it holds " + std::string(type->name) + ", not the --dtype given");
    if (source_.series.items) return error("--column is for CSV");
    if (row_length > 0 && (sizes.empty() || sizes.back() % row_length != 0))
      return error("--row-length must divide its last axis");
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Read(Stretch& stretch, Echo* /*echo*/) override {
    const std::streamoff bytes = std::min<std::streamoff>(end_ - first_, kBytesPerMessage);
    std::string& raw = stretch.items;
    raw.resize(bytes);
    const std::streamoff from = source_.reverse ? (end_ -= bytes) : (first_ += bytes) - bytes;
    if (!file_.seekg(from).read(raw.data(), bytes))
      return absl::DataLossError("cannot read " + source_.file);
    for (size_t at = 0; big_endian_ && at < raw.size(); at += type->bytes)
      std::ranges::reverse(std::span(raw).subspan(at, type->bytes));
    return bytes > 0;
  }

  std::optional<double> share() override {
    return size_ == 0 ? 1 : 1 - static_cast<double>(end_ - first_) / static_cast<double>(size_);
  }

 private:
  const ScanSource& source_;
  std::ifstream file_;
  bool big_endian_ = false;
  std::streamoff size_ = 0;
  std::streamoff first_ = 0;  // of the bytes still to send
  std::streamoff end_ = 0;
};

SeriesSettings SettingsOf(const ScanSource& source) {
  SeriesSettings settings = source.series;
  settings.type = source.dtype != nullptr ? source.dtype : source.default_dtype;
  settings.refuse_rounding = source.dtype == nullptr && settings.type->is_float();
  return settings;
}

// One number a line, or CSV. In reverse it is parsed once, onto a spool, and sent from there.
class TextInput final : public ScanInput {
 public:
  TextInput(const ScanSource& source, std::unique_ptr<Input> input)
      : settings_(SettingsOf(source)),
        reverse_(source.reverse),
        input_(std::move(input)),
        reader_(input_->sheet(), settings_) {
    type = settings_.type;
    if (settings_.items) table = &input_->sheet();
  }

  absl::Status Start() { return reader_.Start(); }

  absl::StatusOr<bool> Read(Stretch& stretch, Echo* echo) override {
    if (!reverse_) return Parse(stretch, echo);
    for (; !spooled_; stretch = {}) {
      const absl::StatusOr<bool> more = Parse(stretch, echo);
      WARPCALC_TRY(more.status());
      spooled_ = !*more;
      if (!spooled_) WARPCALC_TRY(Push(stretch));
    }
    if (popped_ == pushed_) return false;
    WARPCALC_TRY(Pop(stretch));
    return true;
  }

  std::optional<double> share() override {
    if (!reverse_) return input_->share_read();
    return pushed_ == 0 ? 1 : static_cast<double>(popped_) / static_cast<double>(pushed_);
  }

  bool holds_integers() const override {
    return settings_.refuse_rounding && reader_.all_integers();
  }

 private:
  absl::StatusOr<bool> Parse(Stretch& stretch, Echo* echo) {
    while (std::max(stretch.items.size(), stretch.coefficients.size()) < kBytesPerMessage &&
           (echo == nullptr || !echo->full())) {
      const absl::StatusOr<bool> more = reader_.Next(stretch);
      WARPCALC_TRY(more.status());
      if (!*more) break;
      if (echo != nullptr) echo->Keep();
    }
    if (echo != nullptr) WARPCALC_TRY(echo->Seal());
    return !stretch.items.empty();
  }

  absl::Status Push(Stretch& stretch) {
    ++pushed_;
    std::string boundaries(stretch.boundaries.size() * sizeof(uint64_t), '\0');
    std::ranges::copy(std::as_bytes(std::span(stretch.boundaries)),
                      std::as_writable_bytes(std::span(boundaries)).begin());
    WARPCALC_TRY(spool_.Push(std::move(stretch.items)));
    WARPCALC_TRY(spool_.Push(std::move(stretch.coefficients)));
    return spool_.Push(std::move(boundaries));
  }

  absl::Status Pop(Stretch& stretch) {
    ++popped_;
    std::string boundaries;
    for (std::string* part : {&boundaries, &stretch.coefficients, &stretch.items})
      WARPCALC_TRY(spool_.PopNewest(*part).status());
    stretch.boundaries.resize(boundaries.size() / sizeof(uint64_t));
    std::ranges::copy(std::as_bytes(std::span(boundaries)),
                      std::as_writable_bytes(std::span(stretch.boundaries)).begin());
    return absl::OkStatus();
  }

  const SeriesSettings settings_;
  const bool reverse_;
  std::unique_ptr<Input> input_;
  SeriesReader reader_;
  Spool spool_;
  bool spooled_ = false;
  uint64_t pushed_ = 0;  // stretches
  uint64_t popped_ = 0;
};

}  // namespace

bool IsNpyName(const std::string& path) { return absl::EndsWithIgnoreCase(path, ".npy"); }

absl::StatusOr<std::unique_ptr<ScanInput>> ScanInput::Open(const ScanSource& source,
                                                           Console& console) {
  if (IsNpyName(source.file)) {
    auto input = std::make_unique<NpyInput>(source);
    WARPCALC_TRY(input->Start());
    return input;
  }
  absl::StatusOr<std::unique_ptr<Input>> text = Input::Open(source.file, source.dialect, console);
  WARPCALC_TRY(text.status());
  auto input = std::make_unique<TextInput>(source, *std::move(text));
  WARPCALC_TRY(input->Start());
  return input;
}

}  // namespace warpcalc::cli
