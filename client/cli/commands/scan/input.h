// The files that `scan` reads, as stretches in the order that they are sent.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/io/echo.h"
#include "client/cli/text/scan/series.h"

namespace warpcalc::cli {

struct ScanSource {
  std::string file;
  Dialect dialect;
  const ScanType* dtype = nullptr;          // if the user gave one
  const ScanType* default_dtype = nullptr;  // of text
  SeriesSettings series;                    // but for its type
  bool reverse = false;
  bool skip_nan = false;
};

class ScanInput {
 public:
  static absl::StatusOr<std::unique_ptr<ScanInput>> Open(const ScanSource& source,
                                                         Console& console);
  virtual ~ScanInput() = default;

  // Fills an empty stretch, or returns false after the last. A table's rows are kept in `echo`, if
  // there is one, in the file's order.
  virtual absl::StatusOr<bool> Read(Stretch& stretch, Echo* echo) = 0;
  // How much has been given out, from 0 to 1, if that is known.
  virtual std::optional<double> share() = 0;
  // Whether it was all integers, taken for f64 only because the user named no type.
  virtual bool holds_integers() const { return false; }

  const ScanType* type = nullptr;
  std::optional<std::vector<uint64_t>> shape;  // of a .npy file
  uint64_t row_length = 0;                     // if the stretches have no boundaries of their own
  Sheet* table = nullptr;                      // if it is one
};

bool IsNpyName(const std::string& path);

}  // namespace warpcalc::cli
