// The definition in docs/properties.md, run as it is written: every binding is enumerated, and
// values are strings. It shares only the parser with the engine.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "events/finding.h"
#include "language/property.h"

namespace runvow::model {

struct Event {
  std::string name;
  std::vector<std::string> values;  // One that starts with "0x" is an object from a probe.
};

struct Report {
  uint64_t event = 0;  // 0 for the stream's end.
  bool error = false;
  Binding binding;

  friend auto operator<=>(const Report&, const Report&) = default;
};

struct Result {
  Verdict verdict = Verdict::kSatisfied;
  std::vector<Report> reports;  // Sorted. With Exists or Negated, errors are left out.
};

// With `late`, the trace follows a fork.
Result Judge(const Property& property, const std::vector<Event>& trace, bool late);

}  // namespace runvow::model
