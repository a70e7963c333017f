#include "client/cli/commands/scan/input.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include "absl/strings/match.h"
#include "client/cli/io/input.h"
#include "client/cli/io/spool.h"
#include "client/cli/text/scan/npy.h"

namespace warpcalc::cli {
namespace {

// Scans along the last axis, and in reverse reads the file backwards.
class NpyInput final : public ScanInput {
 public:
  explicit NpyInput(const ScanSource& source) : source_(source) {}

  absl::Status Start() {
    file_.open(source_.file, std::ios::binary);
    if (!file_) return Error(std::strerror(errno));
    const absl::StatusOr<NpyHeader> header = ReadNpyHeader(file_);
    if (!header.ok()) return Error(std::string(header.status().message()));
    array_ = *header;
    type = array_.type;
    shape = array_.shape;
    start_ = file_.tellg();
    end_ = array_.items;
    if (file_.seekg(0, std::ios::end).tellg() != OffsetOf(end_))
      return Error("its length does not match its shape");
    if (source_.dtype != nullptr && source_.dtype != type)
      return Error("it is scanned as " + std::string(type->name) + ", not the --dtype given");
    if (source_.series.items) return Error("--column is for CSV");
    WARPCALC_TRY(ChooseRows());
    return array_.fortran_order ? Load(0, end_, whole_) : absl::OkStatus();
  }

  absl::StatusOr<bool> Read(Stretch& stretch, Echo* /*echo*/) override {
    const uint64_t count = std::min<uint64_t>(end_ - first_, Stretch::kBytes / type->bytes);
    const uint64_t from = source_.reverse ? (end_ -= count) : (first_ += count) - count;
    if (array_.fortran_order) {
      const size_t bytes = array_.stored_bytes;
      for (uint64_t i = from; i < from + count; ++i)
        stretch.items.append(whole_, array_.PlaceOf(i) * bytes, bytes);
    } else {
      WARPCALC_TRY(Load(from, count, stretch.items));
    }
    array_.Unpack(stretch.items);
    stretch.missing.resize(count);
    return count > 0;
  }

  std::optional<double> share() override {
    if (array_.items == 0) return 1;
    return 1 - static_cast<double>(end_ - first_) / static_cast<double>(array_.items);
  }

 private:
  absl::Status Error(std::string_view message) const {
    return Invalid("%s: %s", source_.file, message);
  }

  // Axes of length 1 at the end, as in the shape (4, 1), are more likely an accident than a wish to
  // scan each item alone.
  absl::Status ChooseRows() {
    std::vector<uint64_t> sizes = array_.shape;
    while (sizes.size() > 1 && sizes.back() == 1) sizes.pop_back();
    const uint64_t length = sizes.empty() ? 1 : sizes.back();
    row_length = source_.series.row_length;
    if (row_length > 0)
      return length % row_length == 0 ? absl::OkStatus()
                                      : Error("--row-length must divide its last axis");
    if (sizes.size() < array_.shape.size() && length > 1) {
      return Error(
          absl::StrFormat("its last axis has length 1, so each item would be scanned alone; "
                          "give --row-length %d to scan down the column, or --row-length 1",
                          length));
    }
    if (sizes.size() > 1) row_length = length;
    return absl::OkStatus();
  }

  std::streamoff OffsetOf(uint64_t place) const {
    return start_ + static_cast<std::streamoff>(place * array_.stored_bytes);
  }

  absl::Status Load(uint64_t place, uint64_t count, std::string& stored) {
    stored.resize(count * array_.stored_bytes);
    if (file_.seekg(OffsetOf(place)).read(stored.data(), std::ssize(stored)))
      return absl::OkStatus();
    return absl::DataLossError("cannot read " + source_.file);
  }

  const ScanSource& source_;
  std::ifstream file_;
  NpyHeader array_;
  std::streamoff start_ = 0;  // of the items
  std::string whole_;         // all of them, in Fortran order
  uint64_t first_ = 0;        // of the items still to send
  uint64_t end_ = 0;
};

template <class T>
std::string Packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
void Unpack(const std::string& packed, std::vector<T>& values) {
  values.resize(packed.size() / sizeof(T));
  packed.copy(reinterpret_cast<char*>(values.data()), packed.size());
}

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
    while (!stretch.full() && (echo == nullptr || !echo->full())) {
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
    WARPCALC_TRY(spool_.Push(std::move(stretch.items)));
    WARPCALC_TRY(spool_.Push(std::move(stretch.missing)));
    WARPCALC_TRY(spool_.Push(Packed(stretch.coefficients)));
    return spool_.Push(Packed(stretch.boundaries));
  }

  absl::Status Pop(Stretch& stretch) {
    ++popped_;
    std::string boundaries;
    std::string coefficients;
    for (std::string* column : {&boundaries, &coefficients, &stretch.missing, &stretch.items})
      WARPCALC_TRY(spool_.PopNewest(*column).status());
    Unpack(boundaries, stretch.boundaries);
    Unpack(coefficients, stretch.coefficients);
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
