#include "cli/wiring.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/ascii.h"
#include "events/status.h"
#include "report/terminal.h"

namespace runvow {
namespace {

int ExitStatusOf(const Summary& summary, const Flags& flags) {
  const std::string& fail_on = flags.fail_on;
  const auto any = [&](Verdict verdict) {
    return std::ranges::count(summary.properties, verdict, &PropertySummary::verdict) > 0;
  };
  if (fail_on == "never") return kClean;
  if (any(Verdict::kViolated) || (fail_on == "anomaly" && summary.anomalies > 0)) return kViolated;
  if (flags.follow && any(Verdict::kPending)) return kInconclusive;  // The server has stopped.
  return any(Verdict::kInconclusive) || summary.incomplete_streams > 0 || summary.stream_count == 0
             ? kInconclusive
             : kClean;
}

}  // namespace

void Tell(std::string_view message) {
  WriteText(stderr, "runvow: " + Printable(message, /*keep_newlines=*/true) + "\n");
}

void Tell(const absl::Status& error) { Tell(std::string(error.message())); }

absl::StatusOr<Spec> LoadSpecFiles(const std::vector<std::string>& paths) {
  RUNVOW_ASSIGN_OR_RETURN(Spec spec, LoadSpec(paths));
  for (const std::string& warning : spec.warnings) Tell(warning);
  return spec;
}

EngineOptions EngineOptionsOf(const Flags& flags) {
  return {.shards = flags.shards == 0 ? DefaultShards() : flags.shards,
          .threshold = flags.threshold.value_or(EngineOptions().threshold)};
}

absl::StatusOr<Endpoint> EndpointOf(const Flags& flags) {
  const char* variable = std::getenv("RUNVOW_TOKEN");
  std::string token = variable == nullptr ? "" : variable;
  if (!flags.token_file.empty()) {
    std::ifstream file(flags.token_file);
    if (!file) return SystemError(flags.token_file);
    token.clear();
    std::getline(file, token);
    absl::StripAsciiWhitespace(&token);
    if (token.empty()) return Invalid("{}: its first line must be the token", flags.token_file);
  }
  return ParseEndpoint(flags.server.value_or(""), token);
}

absl::Status RequireNoInput(const std::string& path, const Flags& flags) {
  std::error_code error;
  const auto is_path = [&](const std::string& input) {
    return std::filesystem::equivalent(input, path, error);
  };
  if (std::ranges::none_of(flags.specs, is_path) && std::ranges::none_of(flags.operands, is_path)) {
    return absl::OkStatus();
  }
  return Invalid("{}: this is an input too, and would be overwritten", path);
}

absl::StatusOr<std::unique_ptr<Output>> Output::Open(const Flags& flags, std::FILE* standard) {
  std::unique_ptr<Output> output(new Output(flags));
  if (flags.output.empty() || flags.output == "-") {
    // A copy has a buffer of its own, so that lines reach a shared terminal whole.
    const int copy =
        fcntl(fileno(flags.output.empty() ? standard : stdout), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    output->file_.reset(fdopen(copy, "w"));
  } else {
    RUNVOW_RETURN_IF_ERROR(RequireNoInput(flags.output, flags));
    output->file_.reset(std::fopen(flags.output.c_str(), "we"));
  }
  std::FILE* const file = output->file_.get();
  if (file == nullptr) return SystemError(output->name());
  const ReportStyle style{.colour = isatty(fileno(file)) != 0 && std::getenv("NO_COLOR") == nullptr,
                          .live = flags.follow,
                          .stats = flags.stats};
  output->reporter_ =
      flags.format == "jsonl" ? MakeJsonLinesReporter(file, style) : MakeTextReporter(file, style);
  return output;
}

Engine::Listener Output::listener() const {
  return [reporter = reporter_.get()](std::vector<Finding> findings) {
    reporter->Add(std::move(findings));
  };
}

absl::StatusOr<int> Output::Finish(const Summary& summary) {
  reporter_->Finish(summary);
  if (std::ferror(file_.get()) != 0) return SystemError(name());
  return ExitStatusOf(summary, flags_);
}

}  // namespace runvow
