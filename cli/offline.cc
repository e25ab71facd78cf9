// The commands that need no server and start no program.
#include "cli/commands.h"
#include "cli/trace_file.h"
#include "cli/wiring.h"
#include "events/status.h"
#include "report/explain.h"
#include "report/terminal.h"

namespace runvow {

absl::StatusOr<int> CheckCommand(const Flags& flags) {
  for (const std::string& path : flags.operands) {
    if (path.ends_with(".qea")) {
      return Invalid("{}: this is a spec, not a trace; each spec needs its own --spec", path);
    }
  }
  RUNVOW_ASSIGN_OR_RETURN(Spec spec, LoadSpecFiles(flags.specs));
  RUNVOW_ASSIGN_OR_RETURN(std::unique_ptr<TraceFile> first, TraceFile::Open(flags.operands[0]));
  EngineOptions options = EngineOptionsOf(flags);
  if (const std::optional<RecordingHeader>& header = first->header()) {
    options.threshold = flags.threshold.value_or(header->threshold);
    if (flags.specs.empty()) {
      RUNVOW_ASSIGN_OR_RETURN(spec, Compile(header->specs));
    }
  } else if (flags.specs.empty()) {
    return Invalid("there is no property to check; name a file with --spec");
  }

  RUNVOW_ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, Output::Open(flags, stdout));
  Engine engine(spec, options, output->listener());
  std::vector<absl::Status> errors;
  for (const std::string& path : flags.operands) {
    const absl::StatusOr<std::unique_ptr<TraceFile>> file =
        first != nullptr ? std::move(first) : TraceFile::Open(path);
    // What was not read must keep a verdict from being "satisfied".
    if (!file.ok()) engine.Open({.name = path})->Push(BrokenEnd()).IgnoreError();
    const bool quiet_so_far = flags.format == "text" || !flags.output.empty();
    const absl::Status status =
        file.ok() ? (*file)->Read(spec.vocabulary, engine, quiet_so_far) : file.status();
    if (!status.ok()) errors.push_back(status);
  }
  RUNVOW_RETURN_IF_ERROR(engine.Drain());
  const Summary summary = engine.Summarize();
  const bool only_errors = !errors.empty() && summary.events == 0 && flags.format == "text";
  absl::StatusOr<int> exit_status = only_errors ? kWrongCall : output->Finish(summary);
  for (const absl::Status& error : errors) Tell(error);
  return errors.empty() ? exit_status : kWrongCall;
}

absl::StatusOr<int> ExplainCommand(const Flags& flags) {
  RUNVOW_ASSIGN_OR_RETURN(const Spec spec, LoadSpecFiles(flags.specs));
  for (const Plan& plan : spec.plans) {
    if (&plan != spec.plans.data()) WriteText(stdout, "\n");
    WriteText(stdout, Printable(flags.dot ? Draw(plan) : Explain(plan), /*keep_newlines=*/true));
  }
  return kClean;
}

}  // namespace runvow
