// What a monitor remembers of a slice's past, and what it says when the slice fails.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "events/finding.h"
#include "events/site.h"

namespace runvow {

// An event's site, and the low bits of its number.
class Moment {
 public:
  constexpr Moment() = default;
  constexpr Moment(uint64_t event, uint32_t site) : bits_(event << kSiteBits | site) {}

  constexpr bool is_set() const { return bits_ != 0; }
  constexpr uint32_t site() const { return bits_ & (kMaxSites - 1); }
  // How many events before `now` it was.
  constexpr uint64_t Age(uint64_t now) const {
    return (now - (bits_ >> kSiteBits)) & (~uint64_t{0} >> kSiteBits);
  }

  // Becomes `other` if the mask is all ones, and stays if it is zero.
  constexpr void Blend(Moment other, uint64_t mask) { bits_ ^= (bits_ ^ other.bits_) & mask; }

 private:
  uint64_t bits_ = 0;
};

// The fixed budget that a slice has for its history.
struct Trail {
  static constexpr uint32_t kOrigin =
      0;  // The last event to take the slice out of the initial state.
  static constexpr uint32_t kLatest =
      1;  // The last to change it in another state, perhaps before that.

  std::array<Moment, 2> moments;
};

inline constexpr uint32_t kNoSite = ~uint32_t{0};

// A failed slice. The merge makes a finding of it.
struct Breach {
  std::optional<uint32_t> index;  // Of the event in its batch. Absent at the stream's end.
  std::string error;              // If set, an expression could not be evaluated.
  Binding binding;
  Binding variables;
  Trail trail;
  // If the slice failed for what never happened, the site that opened the obligation.
  uint32_t opened_at = kNoSite;
};

}  // namespace runvow
