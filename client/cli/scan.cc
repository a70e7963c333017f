#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "client/cli/commands.h"
#include "client/cli/files.h"
#include "client/cli/numbers.h"
#include "client/cli/report.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kBytesPerMessage = size_t{1} << 20;
constexpr size_t kLongestQuote = 40;

template <class T>
absl::StatusOr<bool> ReadItems(LineReader& lines, const std::string& dtype, std::string& raw) {
  std::string line;
  while (raw.size() < kBytesPerMessage) {
    absl::StatusOr<bool> more = lines.Read(line);
    if (!more.ok()) return more;
    if (!*more) break;
    absl::StripAsciiWhitespace(&line);
    if (line.empty()) continue;
    const std::optional<T> item = ParseNumber<T>(line);
    if (!item) {
      return lines.Error("got \"" + absl::Utf8SafeCEscape(line.substr(0, kLongestQuote)) +
                         "\", expected one number that fits --dtype " + dtype);
    }
    raw.append(reinterpret_cast<const char*>(&*item), sizeof(T));
  }
  return !raw.empty();
}

template <class T>
Outcome RunAs(const client::Client& client, const ScanFlags& flags, const std::string& dtype,
              std::ostream& out) {
  absl::StatusOr<LineReader> lines = LineReader::Open(flags.file);
  if (!lines.ok()) return lines.status();

  Report report;
  uint64_t count = 0;
  const absl::Status status = client.ScanStream(
      [&](v1::ScanRequest& request) {
        v1::ScanSettings& settings = *request.mutable_settings();
        settings.set_op(flags.op);
        settings.set_dtype(flags.dtype);
        settings.set_exclusive(flags.exclusive);
        if (flags.wrap) settings.set_overflow(v1::OVERFLOW_WRAP);
        return ReadItems<T>(*lines, dtype, *request.mutable_items()->mutable_raw());
      },
      [&](const v1::ScanResponse& response) {
        report.Add(response.usage());
        const std::string& raw = response.items().raw();
        std::string text;
        for (size_t at = 0; at + sizeof(T) <= raw.size(); at += sizeof(T), ++count) {
          T item;
          std::memcpy(&item, &raw[at], sizeof item);
          AppendNumber(item, text);
          text += '\n';
        }
        return CheckWritten(out << text);
      });
  if (!status.ok()) return status;
  report.Print(count, "item");
  return 0;
}

}  // namespace

Outcome Run(const client::Client& client, const ScanFlags& flags, std::ostream& out) {
  switch (flags.dtype) {
    case v1::DATA_TYPE_I32:
      return RunAs<int32_t>(client, flags, "i32", out);
    case v1::DATA_TYPE_I64:
      return RunAs<int64_t>(client, flags, "i64", out);
    case v1::DATA_TYPE_U32:
      return RunAs<uint32_t>(client, flags, "u32", out);
    case v1::DATA_TYPE_U64:
      return RunAs<uint64_t>(client, flags, "u64", out);
    case v1::DATA_TYPE_F32:
      return RunAs<float>(client, flags, "f32", out);
    default:
      return RunAs<double>(client, flags, "f64", out);
  }
}

}  // namespace warpcalc::cli
