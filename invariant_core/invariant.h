// What has been learned about one variable at one line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "events/site.h"
#include "events/stream.h"
#include "invariant_core/mask.h"

namespace runvow {

struct Invariant {
  Mask mask;
  uint64_t samples = 0;
  bool has_value = false;
};

// samples / 2^(free bits).
double Confidence(const Mask& mask, uint64_t samples);

// `samples` counts the one that relaxed the mask.
double Drop(const Mask& before, const Mask& after, uint64_t samples);

// "x == 3" or "3 <= x <= 55".
std::string Describe(const Mask& mask, std::string_view variable);

// Names the invariant that a site feeds. It is the same in every process and checkout of one
// release, and survives an edit elsewhere in the file.
std::string LocationKey(const StreamInfo& stream, const Site& site);

}  // namespace runvow
