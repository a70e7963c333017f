#pragma once

#include <memory>

#include "gpu/pricing/model/owned_book.h"
#include "gpu/pricing/pricer.h"
#include "gpu/pricing/risk/tile_job.h"

namespace warpcalc::pricing::risk {

struct Failure {
  uint32_t scenario;  // the first, counted from 1; or 0 for today
  RowStatus status;
};

// Each group's sums, of a position's size times a figure. One that lacks a position is NaN.
struct Totals {
  std::vector<uint32_t> groups;  // rising
  std::vector<double> value;
  // Empty unless asked for: those of Greeks, then delta times spot and gamma times its square.
  std::array<std::vector<double>, kGreekCount + 2> greeks;
  std::vector<double> pnl;               // group by group
  std::map<uint32_t, Failure> failures;  // by row
};

// Revalues a portfolio, whose columns it borrows.
//
// A Pricer finds today's prices. Then one task revalues the tiles. Any cells that it leaves open,
// because they are invalid or need the slow grid, become rows for further Pricers.
class Revaluer {
 public:
  // An upper bound on its memory, but for that of the totals.
  static uint64_t HostBytes(const Portfolio& portfolio, DeviceKind device);

  Revaluer(const Portfolio& portfolio, bool greeks, DeviceKind device);
  Revaluer(const Revaluer&) = delete;
  Revaluer& operator=(const Revaluer&) = delete;

  // The jobs to run next, once those of the last call have run. None from when it is done.
  Jobs NextJobs();

  // Once it is done.
  const Totals& results() const { return totals_; }

 private:
  struct OpenCell {
    const Member* member;
    uint32_t scenario;
  };

  enum class Phase : uint8_t { kToday, kTiles, kOpenCells, kDone };

  std::vector<Member> AddUpToday();
  void AddUpTiles();
  // Starts a Pricer on the next open cells, and returns whether there were any.
  bool TakeOpenCells();
  void AddUpOpenCells();
  double& PnlOf(uint32_t group, uint32_t scenario) {
    return totals_.pnl[uint64_t{group} * portfolio_.scenarios.count + scenario];
  }

  Portfolio portfolio_;
  bool greeks_;
  DeviceKind device_;
  Phase phase_ = Phase::kToday;
  Totals totals_;
  std::unique_ptr<Tiles> tiles_;
  std::map<TileJob::Class, TileJob> tile_jobs_;
  size_t next_tile_ = 0;  // the first that may still have open cells
  std::vector<OpenCell> open_cells_;
  std::optional<OwnedBook> open_rows_;
  std::unique_ptr<Pricer> pricer_;
};

}  // namespace warpcalc::pricing::risk
