// Runs specs and traces through the engine, within the test's process.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "language/spec.h"
#include "shards/engine.h"
#include "store/input.h"

namespace runvow::testing {

// The spec must be valid.
Spec MustCompile(const std::string& text);

// Gives at most `piece` bytes at a time.
std::unique_ptr<Input> InputOf(std::string bytes, size_t piece = SIZE_MAX);

struct Outcome {
  std::vector<Finding> findings;
  Summary summary;
  absl::Status status;

  Verdict verdict() const { return summary.properties.at(0).verdict; }
  // Each as "5:i=a", "end:f=b" or "error 3:".
  std::vector<std::string> Brief() const;
  // The whole report, in JSON Lines.
  std::string Report() const;
};

// Calls `feed` with the engine.
Outcome RunEngine(const Spec& spec, uint32_t shards,
                  const std::function<absl::Status(Engine&)>& feed);

Outcome Check(const std::string& spec, const std::string& trace, uint32_t shards = 1);

// Keeps what is pushed.
class Capture final : public Destination {
 public:
  std::unique_ptr<StreamSink> Open(const StreamInfo& info) override;
  absl::Status Drain() override { return absl::OkStatus(); }

  // Of all streams, each as "name(a|b)".
  std::vector<std::string> Events() const;

  std::vector<BatchPtr> batches;
};

inline constexpr char kOpenClose[] = R"(qea(OpenClose) {
  Forall(f) Creation(open)
  accept next(Closed) { open(f) -> Open }
  next(Open) { write(f) -> Open  close(f) -> Closed }
})";

}  // namespace runvow::testing
