// The commands of `warpcalc`, apart from the parsing of their flags.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "warpcalc/client.h"

namespace warpcalc::cli {

// How many rows failed. INVALID_ARGUMENT stands for bad usage or input.
using Outcome = absl::StatusOr<uint64_t>;

struct PriceFlags {
  std::string file;
  std::optional<v1::PricingMethod> method;
  std::optional<uint32_t> steps;
  bool greeks = false;
};

struct ImpliedVolFlags {
  std::string file;
};

struct PiFlags {
  std::optional<uint64_t> samples;
  v1::PiMethod method = v1::PI_METHOD_PLAIN;
  std::optional<double> target_error;
  std::optional<uint64_t> seed;
  uint64_t first_sample = 0;
  bool json = false;
};

struct ScanFlags {
  std::string file;
  v1::ScanOp op = v1::SCAN_OP_SUM;
  std::optional<v1::DataType> dtype;
  bool exclusive = false;
  bool reverse = false;
  bool wrap = false;
  bool widen = false;
  uint64_t row_length = 0;
  std::optional<std::string> initial;
  std::optional<std::string> coefficient;  // a number, or else a column
  std::optional<std::string> column;
  std::optional<std::string> by;
  std::string output;  // the path, which decides the format
};

struct BigintFlags {
  std::string file;
  std::vector<std::string> words;      // an operation and its operands
  std::optional<std::string> modulus;  // of a fold
  bool floor = false;
  bool hex = false;
};

struct InfoFlags {
  bool json = false;
};

Outcome Run(const client::Client& client, const PriceFlags& flags, std::ostream& out);
Outcome Run(const client::Client& client, const ImpliedVolFlags& flags, std::ostream& out);
Outcome Run(const client::Client& client, const PiFlags& flags, std::ostream& out);
Outcome Run(const client::Client& client, const ScanFlags& flags, std::ostream& out);
Outcome Run(const client::Client& client, const BigintFlags& flags, std::ostream& out);
Outcome Run(const client::Client& client, const InfoFlags& flags, std::ostream& out);

}  // namespace warpcalc::cli
