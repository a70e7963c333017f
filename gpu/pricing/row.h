// How a piece of a book lies in a batch, and one row of it as a kernel sees it.
//
//   input    | PieceHeader | the book's columns and tables |
//   output   | price or volatility | five Greeks | status | method | exercise now |
//   scratch  | the queues' lengths | an entry of each queue for each row | the rows' own scratch |
//
// The Greeks and the flag are there only if asked for.
#pragma once

#include <limits>

#include "gpu/core/atomic.h"
#include "gpu/pricing/kernels.h"
#include "gpu/pricing/method.h"
#include "gpu/pricing/model/book_view.h"
#include "gpu/pricing/model/worth.h"
#include "gpu/pricing/tree/tree.h"

namespace warpcalc::pricing {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr int kGreekCount = sizeof(Greeks) / sizeof(double);

struct PieceHeader {
  // Of an array, from the header's start.
  struct Place {
    uint32_t offset;
    uint32_t size;
  };

  TreeSettings tree;
  Model model;
  Place places[BookView::kColumns + 3 * BookView::kTables];  // in the order of BookView::Visit

  WARPCALC_HD BookView Open() const {
    BookView book{.model = model};
    int next = 0;
    const auto open = [&]<class T>(std::span<const T>& array) {
      const Place place = places[next++];
      array = {reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(this) + place.offset),
               place.size};
    };
    BookView::Visit(
        book, [&](auto& column) { open(column.values); },
        [&](auto& table) {
          open(table.items);
          open(table.ends);
          open(table.choice.values);
        });
    return book;
  }
};

// Where each column of a piece's output starts, in bytes.
struct OutputLayout {
  WARPCALC_HD OutputLayout(Question question, uint64_t rows)
      : greeks(rows * sizeof(double)),
        statuses(greeks * (question == Question::kGreeks ? 1 + kGreekCount : 1)),
        methods(statuses + rows),
        exercise_now(methods + rows),
        end(exercise_now + (question == Question::kGreeks ? rows : 0)) {}

  uint64_t greeks;
  uint64_t statuses;
  uint64_t methods;
  uint64_t exercise_now;
  uint64_t end;
};

// The rows that wait for a later step of the launch, in no particular order. A queue runs through
// the whole batch: its length is in the first piece, and its entry i is beside unit i.
enum class Queue : uint8_t {
  kBoundary,
  kGrid,
  kGridGreeks,
  kDoubleGreeks,
  kFineGreeks,
  kSharpGreeks
};

struct alignas(8) PerQueue {
  uint32_t of[6];
};

WARPCALC_HD uint32_t& LengthOf(const Batch& batch, Queue queue) {
  return batch.At<PerQueue>(batch.piece(0).scratch)->of[static_cast<int>(queue)];
}

WARPCALC_HD uint32_t& EntryOf(const Batch& batch, Queue queue, uint32_t index) {
  const Piece& piece = batch.PieceOf(index);
  return batch.At<PerQueue>(piece.scratch)[1 + index - piece.first_unit]
      .of[static_cast<int>(queue)];
}

struct Implied {
  RowStatus status = RowStatus::kOpen;
  double volatility = kNan;
};

class Row {
 public:
  WARPCALC_HD Row(const Batch& batch, uint64_t unit)
      : batch_(batch),
        piece_(batch.PieceOf(unit)),
        index_(static_cast<uint32_t>(unit - piece_.first_unit)) {}

  WARPCALC_HD Question question() const { return QuestionOf(batch_); }
  WARPCALC_HD const TreeSettings& tree() const { return header().tree; }
  WARPCALC_HD bool on_future() const { return IsOnFuture(header().model); }
  // As it was sent, and once it has been checked.
  WARPCALC_HD Option given() const { return header().Open()[index_]; }
  WARPCALC_HD Option option() const { return Trimmed(given()); }
  WARPCALC_HD Heston heston() const { return header().Open().HestonAt(index_); }
  WARPCALC_HD RowStatus CheckAgainstModel() const {
    return header().Open().CheckAgainstModel(index_);
  }

  WARPCALC_HD double& value() const { return Output<double>(0); }
  WARPCALC_HD RowStatus& status() const { return Output<RowStatus>(layout().statuses); }

  // Leaves the row with NaNs, for good or while it is open.
  WARPCALC_HD void Clear(RowStatus cause) const {
    value() = kNan;
    status() = cause;
    Output<Method>(layout().methods) = Method::kNone;
    if (question() != Question::kGreeks) return;
    for (int i = 0; i < kGreekCount; ++i) Greek(i) = kNan;
    Output<bool>(layout().exercise_now) = false;
  }

  WARPCALC_HD void SetPrice(double price, Method method) const {
    if (!std::isfinite(price)) return Clear(RowStatus::kNotConverged);
    value() = price;
    status() = RowStatus::kOk;
    Output<Method>(layout().methods) = method;
  }

  // The row has its price, and waits for its Greeks.
  WARPCALC_HD void Reopen() const { status() = RowStatus::kOpen; }

  // Gives the row the outcome of a check, if that is a failure.
  WARPCALC_HD bool FailsOn(RowStatus outcome) const {
    if (outcome != RowStatus::kOk) Clear(outcome);
    return outcome != RowStatus::kOk;
  }

  WARPCALC_HD void SetGreeks(const Option& option, const Worth& worth) const {
    SetGreeks(GreeksOf(option, worth), worth.exercised);
  }

  WARPCALC_HD void SetGreeks(const Greeks& g, bool exercised = false) const {
    if (!std::isfinite(g.delta + g.gamma + g.theta + g.vega + g.rho))
      return Clear(RowStatus::kNotConverged);
    int i = 0;
    for (const double greek : {g.delta, g.gamma, g.theta, g.vega, g.rho})
      Greek(i++) = greek + 0.0;  // no -0
    status() = RowStatus::kOk;
    if (exercised) SetExerciseNow();
  }

  WARPCALC_HD void SetExerciseNow() const { Output<bool>(layout().exercise_now) = true; }

  WARPCALC_HD void SetImplied(const Implied& implied) const {
    value() = implied.volatility;
    status() = implied.status;
  }

  WARPCALC_HD void Join(Queue queue) const {
    const uint32_t place = TakePlace(LengthOf(batch_, queue));
    EntryOf(batch_, queue, place) = static_cast<uint32_t>(piece_.first_unit) + index_;
  }

  template <class T>
  WARPCALC_HD T& Scratch() const {
    return batch_.At<T>(piece_.scratch + (1 + piece_.units) * sizeof(PerQueue))[index_];
  }

 private:
  WARPCALC_HD const PieceHeader& header() const {
    return *batch_.At<const PieceHeader>(piece_.input);
  }
  WARPCALC_HD OutputLayout layout() const { return {question(), piece_.units}; }
  template <class T>
  WARPCALC_HD T& Output(uint64_t column) const {
    return batch_.At<T>(piece_.output + column)[index_];
  }
  WARPCALC_HD double& Greek(int i) const { return Output<double>(layout().greeks * (1 + i)); }

  const Batch& batch_;
  const Piece& piece_;
  uint32_t index_;
};

WARPCALC_HD Row Queued(const Batch& batch, Queue queue, uint32_t index) {
  return {batch, EntryOf(batch, queue, index)};
}

template <class Function>
void ForEachQueued(const Batch& batch, Queue queue, Function f) {
  for (uint32_t index = 0; index < LengthOf(batch, queue); ++index) f(Queued(batch, queue, index));
}

}  // namespace warpcalc::pricing
