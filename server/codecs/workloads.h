// What the server offers. Each workload is declared beside its codec.
#pragma once

#include "server/codecs/common/workload.h"

namespace warpcalc::server {

Workload PriceWorkload();
Workload ImpliedVolWorkload();
Workload RiskWorkload();
Workload SimulateWorkload();
Workload PiWorkload();
Workload PiDigitsWorkload();
Workload ScanWorkload();
Workload BigintWorkload();

inline const std::vector<Workload>& Workloads() {
  static const std::vector all = {PriceWorkload(),    ImpliedVolWorkload(), RiskWorkload(),
                                  SimulateWorkload(), PiWorkload(),         PiDigitsWorkload(),
                                  ScanWorkload(),     BigintWorkload()};
  return all;
}

}  // namespace warpcalc::server
