// Runs a program, and relays the events of all its processes, each as a stream.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "events/stream.h"

namespace runvow {

struct RelayOptions {
  std::vector<std::string> command;
  bool samples = false;
  std::string service;  // If empty, each process's own name.
  std::string release;
  std::function<void(const std::string&)> tell;  // For what the user should know meanwhile.
};

struct RelayOutcome {
  int exit_status = 0;
  bool interrupted = false;  // The program died of SIGINT.
  bool watched_any = false;
  absl::Status refusal;  // The first stream that could not go on.
};

// Returns when the program has ended, and so has every process of it that has a probe. Fails only
// if the program did not start. The caller drains the destination.
absl::StatusOr<RelayOutcome> RunRelay(const RelayOptions& options, Destination& destination);

}  // namespace runvow
