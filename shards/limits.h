// Bounds on what an engine holds.
#pragma once

#include <cstddef>
#include <cstdint>

namespace runvow {

inline constexpr uint32_t kMaxShards = 64;
inline constexpr size_t kMaxSiteBytes = size_t{256}
                                        << 20;      // Of one stream's names and source lines.
inline constexpr size_t kMaxListedStreams = 10000;  // Ended ones, in the summary.
inline constexpr size_t kMaxListedNames = 1000;     // Unused ones, in the summary.

}  // namespace runvow
