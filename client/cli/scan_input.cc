#include "client/cli/scan_input.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/csv.h"
#include "client/cli/npy.h"
#include "client/cli/numbers.h"
#include "client/cli/spool.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kBytesPerMessage = size_t{1} << 20;

// Scans along the last axis, and in reverse reads the file backwards.
class NpyInput final : public ScanInput {
 public:
  absl::Status Open(const ScanFlags& flags) {
    const auto error = [&](std::string_view message) {
      return absl::InvalidArgumentError(flags.file + ": " + std::string(message));
    };
    path_ = flags.file;
    reverse_ = flags.reverse;
    file_.open(flags.file, std::ios::binary);
    if (!file_) return error(std::strerror(errno));
    const absl::StatusOr<NpyHeader> array = ReadNpyHeader(file_);
    if (!array.ok()) return error(std::string(array.status().message()));
    type = array->type;
    shape = array->shape;
    big_endian_ = array->big_endian;
    row_length = flags.row_length > 0 ? flags.row_length : shape->size() > 1 ? shape->back() : 0;
    first_ = file_.tellg();
    end_ = first_ + static_cast<std::streamoff>(array->items * type->bytes);
    if (file_.seekg(0, std::ios::end).tellg() != end_)
      return error("its length does not match its shape");
    if (flags.dtype.value_or(type->dtype) != type->dtype)
      return error("it holds " + std::string(type->name) + ", not the --dtype given");
    if (flags.column) return error("--column is for CSV");
    if (row_length > 0 && (shape->empty() || shape->back() % row_length != 0))
      return error("--row-length must divide its last axis");
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Read(Stretch& stretch) override {
    const std::streamoff bytes = std::min<std::streamoff>(end_ - first_, kBytesPerMessage);
    std::string& raw = *stretch.request.mutable_items()->mutable_raw();
    raw.resize(bytes);
    const std::streamoff from = reverse_ ? (end_ -= bytes) : (first_ += bytes) - bytes;
    if (!file_.seekg(from).read(raw.data(), bytes))
      return absl::DataLossError("cannot read " + path_);
    for (size_t at = 0; big_endian_ && at < raw.size(); at += type->bytes)
      std::ranges::reverse(std::span(raw).subspan(at, type->bytes));
    return bytes > 0;
  }

 private:
  std::string path_;
  std::ifstream file_;
  bool reverse_ = false;
  bool big_endian_ = false;
  std::streamoff first_ = 0;  // of the bytes still to send
  std::streamoff end_ = 0;
};

// One number a line, or CSV. In reverse it is parsed once, onto a spool, and sent from there.
class TextInput final : public ScanInput {
 public:
  TextInput(const ScanFlags& flags, LineReader lines) : flags_(flags), lines_(std::move(lines)) {
    type = &ScanType::Of(flags.dtype.value_or(v1::DATA_TYPE_F64));
  }

  absl::Status ReadHeader() {
    Record names;
    if (const absl::StatusOr<bool> read = ReadRecord(lines_, names); !read.ok())
      return read.status();
    width_ = names.size();
    AppendCells(names, header);
    const bool varies = flags_.coefficient && !ParseNumber<double>(*flags_.coefficient);
    for (const auto& [name, place] :
         {std::pair(flags_.column, &items_),
          {flags_.by, &keys_},
          {varies ? flags_.coefficient : std::nullopt, &coefficients_}}) {
      if (!name) continue;
      const absl::StatusOr<size_t> found = FindColumn(lines_, names, *name);
      if (!found.ok()) return found.status();
      if (*found == width_) return lines_.Error("the header has no column " + *name);
      *place = *found;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<bool> Read(Stretch& stretch) override {
    if (!flags_.reverse) return Parse(stretch);
    for (; !spooled_; stretch = {}) {
      const absl::StatusOr<bool> more = Parse(stretch);
      if (!more.ok()) return more;
      spooled_ = !*more;
      if (spooled_) continue;
      absl::Status status = spool_.Push(absl::StrJoin(stretch.rows, kBetweenRows));
      status.Update(spool_.Push(stretch.request.SerializeAsString()));
      if (!status.ok()) return status;
    }
    std::string bytes;
    absl::StatusOr<bool> more = spool_.Pop(bytes);
    if (!more.value_or(false)) return more;
    if (!stretch.request.ParseFromString(bytes))
      return absl::DataLossError("a temporary file is damaged");
    more = spool_.Pop(bytes);
    if (items_) stretch.rows = absl::StrSplit(bytes, kBetweenRows[0]);
    return more;
  }

 private:
  inline static const std::string kBetweenRows{'\0'};  // which no line may hold

  absl::StatusOr<bool> Parse(Stretch& stretch) {
    std::string& raw = *stretch.request.mutable_items()->mutable_raw();
    Record cells(1);
    for (size_t row_bytes = 0; raw.size() + row_bytes < kBytesPerMessage;) {
      absl::StatusOr<bool> more =
          items_ ? ReadRow(lines_, width_, cells, Skip::kEmptyLines) : lines_.Read(cells[0]);
      if (!more.ok()) return more;
      if (!*more) break;
      if (!items_ && Trim(cells[0]).empty()) continue;

      bool starts = flags_.row_length > 0 && count_++ % flags_.row_length == 0;
      if (keys_ && Trim(cells[*keys_]) != key_) {
        key_ = Trim(cells[*keys_]);
        starts = true;
      }
      if (starts) stretch.request.add_boundaries(raw.size() / type->bytes);
      absl::Status status = Append(cells[items_.value_or(0)], raw);
      if (coefficients_)
        status.Update(
            Append(cells[*coefficients_], *stretch.request.mutable_coefficients()->mutable_raw()));
      if (!status.ok()) return status;
      if (!items_) continue;
      AppendCells(cells, stretch.rows.emplace_back());
      row_bytes += stretch.rows.back().size();
    }
    return !raw.empty();
  }

  absl::Status Append(const std::string& cell, std::string& raw) const {
    constexpr size_t kLongestQuote = 40;
    if (type->parse(Trim(cell), raw)) return absl::OkStatus();
    return lines_.Error("got \"" +
                        absl::Utf8SafeCEscape(std::string(Trim(cell).substr(0, kLongestQuote))) +
                        "\", expected one number that fits --dtype " + std::string(type->name));
  }

  const ScanFlags& flags_;
  LineReader lines_;
  size_t width_ = 0;
  std::optional<size_t> items_;  // columns
  std::optional<size_t> keys_;
  std::optional<size_t> coefficients_;
  uint64_t count_ = 0;
  std::string key_;
  Spool spool_;
  bool spooled_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ScanInput>> ScanInput::Open(const ScanFlags& flags) {
  if (flags.file.ends_with(".npy")) {
    auto input = std::make_unique<NpyInput>();
    if (absl::Status status = input->Open(flags); !status.ok()) return status;
    return input;
  }
  absl::StatusOr<LineReader> lines = LineReader::Open(flags.file);
  if (!lines.ok()) return lines.status();
  auto input = std::make_unique<TextInput>(flags, *std::move(lines));
  if (absl::Status status = flags.column ? input->ReadHeader() : absl::OkStatus(); !status.ok())
    return status;
  return input;
}

}  // namespace warpcalc::cli
