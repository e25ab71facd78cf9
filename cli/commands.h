// The commands, and the flags that they take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace runvow {

enum ExitStatus : uint8_t { kClean = 0, kViolated = 1, kWrongCall = 2, kInconclusive = 3 };

struct Flags {
  std::vector<std::string> specs;
  std::vector<std::string> operands;  // Traces, or the command to run.
  uint32_t shards = 0;                // 0 for the default.
  std::optional<double> threshold;

  std::string format = "text";
  std::string output;
  std::string fail_on = "violation";
  bool stats = false;

  std::optional<std::string> server;
  std::string token_file;
  double patience = 30;
  bool follow = false;

  bool invariants = false;
  std::string record;
  std::string service;
  std::string release;

  bool dot = false;
};

// Each returns its exit status. An error means kWrongCall.
absl::StatusOr<int> RunCommand(const Flags& flags);
absl::StatusOr<int> CheckCommand(const Flags& flags);
absl::StatusOr<int> ServeCommand(const Flags& flags);
absl::StatusOr<int> SendCommand(const Flags& flags);
absl::StatusOr<int> ReportCommand(const Flags& flags);
absl::StatusOr<int> ExplainCommand(const Flags& flags);

}  // namespace runvow
