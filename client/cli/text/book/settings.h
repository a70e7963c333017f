#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/text/book/curves.h"
#include "client/cli/text/book/names.h"
#include "client/cli/text/words.h"

namespace warpcalc::cli {

// The flag that gives a field's value for every row.
inline std::string FlagOf(std::string field) {
  std::ranges::replace(field, '_', '-');
  return "--" + field;
}

// What the user has said about a book of options. The maps are by field.
struct BookSettings {
  std::string command = "price";
  std::string model = "black-scholes";        // as --model spells it
  std::map<std::string, std::string> values;  // for every row, as the flags spell them
  std::map<std::string, Curves> curves;       // in place of rate or dividend_yield
  std::optional<Date> as_of;
  std::optional<TimeOfDay> expiry_time;
  std::string time_zone;
  std::vector<std::string> in_percent;   // fields
  std::map<std::string, double> scales;  // by which a column is multiplied
  bool premium_in_underlying = false;    // a price is multiplied by the spot
  bool mid = false;                      // a price is halfway between the bid and the ask
  std::optional<bool> calls_on_left;     // of a chain with calls and puts side by side

  // Whether the command reads the field under any model, and whether it does under this one.
  bool MayRead(const BookField& field) const {
    return field.commands.empty() || IsAmong(command, field.commands);
  }
  bool Reads(const BookField& field) const {
    return MayRead(field) && (field.models.empty() || IsAmong(model, field.models));
  }

  // The spot is then the price of a future, which has no yield.
  bool IsOnFuture() const { return IsAmong(model, "black76 bachelier"); }

  // Bachelier's volatility is in the spot's currency, so it is no percentage and may be large.
  Unit UnitOf(const BookField& field) const {
    return model == "bachelier" && field.name == "volatility" ? kPlainNumber : field.unit;
  }

  // Its rows are then added up, and may be plain holdings of the underlying.
  bool HasPositions() const { return command == "risk"; }

  // Its rows then have a product, and may have dates and several assets.
  bool HasContracts() const { return command == "simulate"; }

  // Whether the field's number may be missing from a row, in which case it is NaN.
  bool MayLack(const BookField& field) const {
    return HasContracts() && (!field.products.empty() || field.name == "strike");
  }

  // The field, with the flag that gives it if there is one.
  Field FieldOf(std::string_view name) const {
    Field field = FieldNamed(name);
    const std::string given = name.starts_with("expiry") ? "expiry" : field.name;
    if (values.contains(given)) field.flag = FlagOf(given);
    if (curves.contains(field.name)) field.flag = FlagOf(field.name + "_curve");
    return field;
  }
};

}  // namespace warpcalc::cli
