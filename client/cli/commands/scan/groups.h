#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/text/scan/series.h"

namespace warpcalc::cli {

// Brings each group's items together for one forward scan, with a segment for each group, and puts
// the results back in the file's order. It holds every item in memory.
class Groups {
 public:
  Groups(const ScanType& items, const ScanType& results, uint64_t row_length)
      : item_bytes_(items.bytes), result_bytes_(results.bytes), row_length_(row_length) {}

  // In the file's order. Arrange comes after the last.
  void Add(const Stretch& stretch);
  void Arrange(bool reverse);

  // The sending thread. Fills an empty stretch, or returns false after the last.
  bool Read(Stretch& stretch);
  double share() const;
  // The index in the file of an item that was sent.
  uint64_t RowOf(uint64_t sent) const { return order_.at(sent); }

  // The answering thread. Takes a reply's packed results.
  absl::Status Take(const std::string& raw);
  const std::string& results() const { return results_; }

 private:
  bool StartsSegment(uint64_t place) const;

  const size_t item_bytes_;
  const size_t result_bytes_;
  const uint64_t row_length_;
  Stretch all_;
  std::vector<uint64_t> order_;  // the rows, as they are sent
  uint64_t sent_ = 0;
  uint64_t answered_ = 0;
  std::string results_;
};

}  // namespace warpcalc::cli
