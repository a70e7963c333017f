#include "client/cli/text/sheet/formats.h"

#include <string>

#include "client/cli/text/errors.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {
namespace {

constexpr size_t kBytesExamined = 256;

struct Signature {
  std::string_view start;
  const char* what;
  std::string_view later;  // is also among the first bytes
};

constexpr Signature kSignatures[] = {
    {"PK\3\4", "a NumPy .npz archive; save one array as a .npy file, which scan reads", ".npy"},
    {"PK\3\4", "a workbook or a zip archive; save the sheet as CSV"},
    {"\xD0\xCF\x11\xE0", "a workbook; save the sheet as CSV"},
    {"PAR1\x15", "a Parquet file; save the table as CSV, or use the Python package"},
    {"ARROW1", "an Arrow or Feather file; save the table as CSV, or use the Python package"},
    {"\x89HDF", "an HDF5 file; save the table as CSV, or use the Python package"},
    {"\x1F\x8B", "compressed; pipe it through gunzip"},
    {"BZh", "compressed; pipe it through bunzip2", "1AY&SY"},
    {"\xFD\x37zXZ", "compressed; pipe it through unxz"},
    {"\x28\xB5\x2F\xFD", "compressed; pipe it through unzstd"},
    {"\x93NUMPY", "a NumPy array, which scan reads as FILE.npy"}};

constexpr std::string_view kOtherExtensions =
    ".xlsx .xlsm .xlsb .xls .ods .parquet .pq .orc .avro .feather .arrow .npy .npz .pkl .pickle "
    ".h5 .hdf5 .mat .db .sqlite .gz .tgz .bz2 .xz .zst .lz4 .zip .7z .tar .tsv .jsonl .ndjson "
    ".xml .yaml .yml .htm .html .pdf";

// Some headers, such as [QUOTE_DATE], also start with a bracket.
bool IsJson(std::string_view start) {
  constexpr std::string_view kOpenings[] = {"{\"", "[{", "[\"", "[["};
  std::string packed(Trim(start));
  std::erase_if(packed, [](char c) { return IsAscii(c) && c <= ' '; });
  std::string_view text = packed;
  return !TakePrefix(text, kOpenings).empty() ||
         (text.starts_with('[') && text.find_first_not_of("[],.+-0123456789eEnul") == text.npos);
}

}  // namespace

absl::Status RefuseOtherFormat(std::string_view start) {
  start = start.substr(0, kBytesExamined);
  for (const Signature& format : kSignatures) {
    if (start.starts_with(format.start) && start.find(format.later) != std::string_view::npos)
      return Invalid("this is %s", format.what);
  }
  if (!IsJson(start)) return absl::OkStatus();
  return Invalid("this is JSON; save the table as CSV, or use the Python package");
}

bool NamesOtherFormat(std::string_view extension) { return IsAmong(extension, kOtherExtensions); }

}  // namespace warpcalc::cli
