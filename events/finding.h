// What the engine has to say, as plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "events/batch.h"
#include "events/site.h"

namespace runvow {

// Variables and their values, spelled as in the trace.
using Binding = std::vector<std::pair<std::string, std::string>>;

// An event that led to a finding.
struct Step {
  uint64_t event = 0;
  std::string name;
  Location location;
  std::vector<std::string> values;  // Kept only for the event at which the finding was made.
};

struct Finding {
  enum class Kind : uint8_t {
    kViolation,
    kAnomaly,
    kError,  // An expression of the spec could not be evaluated.
  };

  Kind kind = Kind::kViolation;
  std::string id;
  std::string stream;
  std::optional<uint64_t> event;  // From 1. Absent for what is only known at the stream's end.
  Location location;
  std::string test;
  uint32_t thread = 0;
  std::string message;

  // For violations and errors.
  std::string property;
  std::string severity;
  Binding binding;
  Binding variables;  // The free variables before the event.
  std::vector<Step> history;

  // For anomalies.
  std::string variable;
  std::string callee;
  int64_t value = 0;
  double drop = 0;
  uint64_t samples = 0;
  std::string old_invariant;
  std::string new_invariant;
};

enum class Verdict : uint8_t { kInconclusive, kSatisfied, kViolated, kPending };

struct PropertySummary {
  std::string name;
  Verdict verdict = Verdict::kSatisfied;
  std::string reason;  // Why it is inconclusive.
  uint64_t events = 0;
  uint64_t violations = 0;
};

struct StreamSummary {
  std::string name;
  uint64_t events = 0;
  uint64_t lost = 0;
  bool complete = true;  // Nothing is missing, known or unknown.
  std::optional<EndReason> end;
};

struct UnusedName {
  std::string name;
  uint64_t events = 0;
  std::string suggestion;
};

struct Summary {
  std::vector<PropertySummary> properties;
  uint64_t events = 0;
  uint64_t samples = 0;
  uint64_t lost = 0;
  uint64_t anomalies = 0;
  uint64_t stream_count = 0;
  uint64_t incomplete_streams = 0;
  uint64_t forgotten_findings = 0;     // Counted above, but too old for a server to keep.
  std::vector<StreamSummary> streams;  // The open ones, and the latest that ended.
  std::vector<UnusedName> unused_names;
  std::vector<uint64_t> deliveries;  // Events and samples handed to each shard.
};

}  // namespace runvow
