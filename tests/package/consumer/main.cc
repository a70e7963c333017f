#include <warpcalc/arrays.h>

#include <iostream>

int main(int argc, char** argv) {
  const warpcalc::client::Client client({.address = argv[argc - 1]});
  const std::vector<int64_t> items = {1, 2, 3};
  const absl::StatusOr<std::vector<int64_t>> sums = warpcalc::client::Scan<int64_t>(client, items);
  std::cout << (sums.ok() ? std::to_string(sums->back()) : sums.status().ToString()) << '\n';
}
