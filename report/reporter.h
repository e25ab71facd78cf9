// Writes findings and the summary for a person or a program.
#pragma once

#include <cstdio>
#include <memory>
#include <string_view>
#include <vector>

#include "events/finding.h"

namespace runvow {

struct ReportStyle {
  bool colour = false;
  bool live = false;   // Say each finding as it comes, rather than group them at the end.
  bool stats = false;  // Add the counters that depend on the number of shards.
};

class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void Add(std::vector<Finding> findings) = 0;
  virtual void Finish(const Summary& summary) = 0;
};

std::unique_ptr<Reporter> MakeTextReporter(std::FILE* out, ReportStyle style);
std::unique_ptr<Reporter> MakeJsonLinesReporter(std::FILE* out, ReportStyle style);

inline std::string_view NameOf(Finding::Kind kind) {
  constexpr std::string_view kNames[] = {"violation", "anomaly", "error"};
  return kNames[static_cast<int>(kind)];
}
inline std::string_view NameOf(Verdict verdict) {
  constexpr std::string_view kNames[] = {"inconclusive", "satisfied", "violated", "pending"};
  return kNames[static_cast<int>(verdict)];
}
inline std::string_view NameOf(EndReason reason) {
  constexpr std::string_view kNames[] = {"exit", "exec", "signal", "broken"};
  return kNames[static_cast<int>(reason)];
}

}  // namespace runvow
