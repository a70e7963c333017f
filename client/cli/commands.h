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
  uint64_t samples = 1'000'000'000;
  std::optional<uint64_t> seed;
  uint64_t first_sample = 0;
  bool json = false;
};

struct ScanFlags {
  std::string file;
  v1::ScanOp op = v1::SCAN_OP_SUM;
  v1::DataType dtype = v1::DATA_TYPE_F64;
  bool exclusive = false;
  bool wrap = false;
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
