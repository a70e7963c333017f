// A path's random numbers, which depend only on the seed and the path's index.
//
// Path n is point n / 64 of replicate n % 64. The replicates are scrambled independently, so the
// spread of their means gives the error.
#pragma once

#include "gpu/core/philox.h"
#include "gpu/pricing/paths/real.h"
#include "gpu/pricing/paths/sobol.h"

namespace warpcalc::pricing::paths {

inline constexpr int kReplicates = 64;
inline constexpr uint64_t kMaxPaths = uint64_t{kReplicates} << SobolTable::kBits;

enum class Purpose : uint8_t { kScramble, kStep, kWithinStep };

// The seed is part of Philox's counter, which has room for it. With a constant key, the ten rounds'
// keys cost neither registers nor additions. `index` is below 2^24.
WARPCALC_HD PhiloxBlock RandomBits(uint64_t seed, Purpose purpose, uint32_t replicate,
                                   uint32_t point, uint32_t index) {
  constexpr uint64_t kKey = 0x243F6A8885A308D3;
  return Philox({point, index + (static_cast<uint32_t>(purpose) << 30 | replicate << 24),
                 static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)},
                kKey);
}

struct Scrambles {
  Scramble of[kDimensions][kReplicates];

  WARPCALC_HD void Draw(uint64_t seed, uint32_t dimension, uint32_t replicate) {
    const PhiloxBlock bits = RandomBits(seed, Purpose::kScramble, replicate, 0, dimension);
    of[dimension][replicate] = {bits.w0, bits.w1};
  }
};

// For a payoff that must know what happened between two steps.
template <class Real>
struct Chance {
  Real uniform;
  Real normal;
};

template <class Real>
struct Draws {
  // Normal deviates from the Sobol point's first coordinates.
  WARPCALC_HD void SobolNormals(int count, Real* normals) const {
    WARPCALC_UNROLL
    for (int quad = 0; quad < kDimensions / 4; ++quad) {
      if (4 * quad >= count) return;
      const SobolQuad digits = ReversedSobol(point, quad);
      WARPCALC_UNROLL
      for (int i = 0; i < 4; ++i) {
        const int dimension = 4 * quad + i;
        if (dimension >= count) return;
        const uint32_t bits = scrambles.of[dimension][replicate](digits.of[i]);
        const bool high = bits >> 31 != 0;
        const Real distance = InverseUpperTail(Uniform(high ? ~bits : bits));
        normals[dimension] = high ? distance : -distance;
      }
    }
  }

  // Four normal deviates.
  WARPCALC_HD void StepNormals(uint32_t index, Real* normals) const {
    const PhiloxBlock bits = RandomBits(seed, Purpose::kStep, replicate, point, index);
    BoxMuller(bits.w0, bits.w1, normals);
    BoxMuller(bits.w2, bits.w3, normals + 2);
  }

  WARPCALC_HD Chance<Real> Within(uint32_t step) const {
    const PhiloxBlock bits = RandomBits(seed, Purpose::kWithinStep, replicate, point, step);
    Real normals[2];
    BoxMuller(bits.w1, bits.w2, normals);
    return {Uniform(bits.w0), normals[0]};
  }

  WARPCALC_HD static Real Uniform(uint32_t bits) {
    return static_cast<Real>(bits) * Real{0x1p-32F} + Real{0x1p-33F};
  }

  WARPCALC_HD static void BoxMuller(uint32_t a, uint32_t b, Real* normals) {
    const Real radius = Root(std::fabs(static_cast<Real>(2 * kLn2) * Log2(Uniform(a))));
    const auto [x, y] = Direction(Real{}, b);
    normals[0] = radius * x;
    normals[1] = radius * y;
  }

  const Scrambles& scrambles;
  uint64_t seed;
  uint32_t replicate;
  uint32_t point;
};

}  // namespace warpcalc::pricing::paths
