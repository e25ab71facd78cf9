// DIDUCE's bitmask invariant (Hangal and Lam, ICSE 2002). Probes use this header too, so it needs
// no library.
#pragma once

#include <cstdint>

namespace runvow {

// Says that a value equals `first` in every bit of `fixed`.
struct Mask {
  uint64_t first = 0;
  uint64_t fixed = ~uint64_t{0};

  constexpr bool Admits(uint64_t value) const { return ((value ^ first) & fixed) == 0; }

  // The strictest mask that admits `value` as well.
  constexpr Mask Relaxed(uint64_t value) const { return {first, fixed & ~(value ^ first)}; }

  // The least and greatest values admitted. A free sign bit is set in the one and clear in the
  // other.
  constexpr int64_t Least() const {
    return static_cast<int64_t>((first & fixed) | (kSign & ~fixed));
  }
  constexpr int64_t Greatest() const {
    return static_cast<int64_t>((first & fixed) | (~kSign & ~fixed));
  }

 private:
  static constexpr uint64_t kSign = uint64_t{1} << 63;
};

}  // namespace runvow
