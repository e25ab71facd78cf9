// What several commands make from their flags.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "cli/commands.h"
#include "ingest/rpc/endpoint.h"
#include "language/spec.h"
#include "report/reporter.h"
#include "shards/engine.h"

namespace runvow {

// Writes a line to standard error.
void Tell(std::string_view message);
void Tell(const absl::Status& error);

// Also tells the spec's warnings.
absl::StatusOr<Spec> LoadSpecFiles(const std::vector<std::string>& paths);

EngineOptions EngineOptionsOf(const Flags& flags);
absl::StatusOr<Endpoint> EndpointOf(const Flags& flags);

// Fails if writing to `path` would destroy a spec or an operand.
absl::Status RequireNoInput(const std::string& path, const Flags& flags);

// The report, where and how the flags ask for it.
class Output {
 public:
  // Without --output it goes to `standard`.
  static absl::StatusOr<std::unique_ptr<Output>> Open(const Flags& flags, std::FILE* standard);

  Engine::Listener listener() const;

  // Returns the exit status that the summary calls for.
  absl::StatusOr<int> Finish(const Summary& summary);

 private:
  explicit Output(const Flags& flags) : flags_(flags) {}

  std::string name() const {
    return flags_.output.empty() ? "cannot write the report" : flags_.output;
  }

  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  const Flags& flags_;
  std::unique_ptr<std::FILE, Close> file_;
  std::unique_ptr<Reporter> reporter_;
};

}  // namespace runvow
