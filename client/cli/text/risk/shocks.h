// Shocks as people write them. Since -10 may be meant as -10%, a large shock needs its percent
// sign.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/cli/text/errors.h"

namespace warpcalc::cli {

// The sizes at which a shock with no percent sign is taken as it is.
struct ShockRange {
  double least;
  double most;
  double doubtful;  // from this size on, it gets a note
};

inline constexpr ShockRange kSpotReturns{-1, 3, 1};
inline constexpr ShockRange kVolShifts{-1, 1, 1};
inline constexpr ShockRange kRateShifts{-1, 1, 0.25};

// For the shock that `text` gave. Neither the error nor the note names a place.
absl::Status CheckShock(std::string_view text, double shock, ShockRange range,
                        const Notify& notify);

// Reads a flag's value, such as "-0.1" or "-10%".
absl::StatusOr<double> ParseShock(const std::string& flag, std::string_view text, ShockRange range,
                                  const Notify& notify);

// Reads different shocks with commas between them, or with semicolons if the text has any.
absl::StatusOr<std::vector<double>> ParseShocks(const std::string& flag, const std::string& text,
                                                ShockRange range, const Notify& notify);

}  // namespace warpcalc::cli
