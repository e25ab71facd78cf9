// Where events and samples come from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace runvow {

inline constexpr int kSiteBits = 20;
inline constexpr size_t kMaxSites = size_t{1} << kSiteBits;  // In one stream.
inline constexpr size_t kMaxArity = 255;
inline constexpr size_t kMaxNameBytes = 1024;

// The event that says that its one value is gone.
inline constexpr std::string_view kGarbageEvent = "garbage";

// A line of a program. `file` is empty where the source is unknown.
struct Location {
  std::string file;
  uint32_t line = 0;
  std::string function;
  std::string source;  // The text of the line, if the client had it.

  friend bool operator==(const Location&, const Location&) = default;
};

// A place that raises one event or samples one variable. A stream numbers its sites from 0, in the
// order in which it defines them.
struct Site {
  enum class Kind : uint8_t { kEvent, kSample };

  Kind kind = Kind::kEvent;
  std::string name;    // Of the event or the variable.
  uint32_t arity = 0;  // How many values each event has.
  Location location;
  std::string callee;  // For an argument that is sampled at its call site.

  friend bool operator==(const Site&, const Site&) = default;
};

}  // namespace runvow
