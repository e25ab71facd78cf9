#include <chrono>
#include <csignal>

#include "cli/commands.h"
#include "cli/wiring.h"
#include "events/status.h"
#include "ingest/rpc/connection.h"
#include "ingest/rpc/uplink.h"
#include "launch/relay.h"
#include "store/recording.h"

namespace runvow {
namespace {

// Less than a probe waits for a full ring, so that it is the relay that drops events and not the
// program that stalls.
constexpr std::chrono::milliseconds kRelayPatience(1500);

// Tells whatever goes wrong once the program has started, and sums that up in `refusal`.
absl::StatusOr<RelayOutcome> Watch(const Flags& flags, const RecordingHeader& header,
                                   Destination& checker) {
  std::unique_ptr<Destination> recorder;
  if (!flags.record.empty()) {
    RUNVOW_RETURN_IF_ERROR(RequireNoInput(flags.record, flags));
    RUNVOW_ASSIGN_OR_RETURN(recorder, Record(flags.record, header, checker));
  }
  Destination& destination = recorder != nullptr ? *recorder : checker;
  const RelayOptions options{.command = flags.operands,
                             .samples = flags.invariants,
                             .service = flags.service,
                             .release = flags.release,
                             .tell = [](const std::string& message) { Tell(message); }};
  RUNVOW_ASSIGN_OR_RETURN(RelayOutcome outcome, RunRelay(options, destination));
  const absl::Status delivery = destination.Drain();
  if (!outcome.watched_any) Tell("nothing was watched; is the program linked with librunvow?");
  if (!outcome.refusal.ok()) Tell(outcome.refusal);
  if (!delivery.ok() && delivery != outcome.refusal) Tell(delivery);
  outcome.refusal.Update(delivery);
  return outcome;
}

// A shell leaves its loop only for a command that died of the interrupt.
int StatusOf(const RelayOutcome& outcome) {
  if (outcome.interrupted) std::raise(SIGINT);
  return outcome.exit_status;
}

absl::StatusOr<int> RunWithServer(const Flags& flags) {
  RUNVOW_ASSIGN_OR_RETURN(const Endpoint endpoint, EndpointOf(flags));
  const Connection connection(endpoint);
  absl::StatusOr<ServerPlan> plan = connection.FetchPlan({});
  if (absl::IsUnavailable(plan.status())) {
    Tell(fmt::format("{}; the program runs all the same", std::string(plan.status().message())));
    plan = ServerPlan();
  }
  RUNVOW_RETURN_IF_ERROR(plan.status());
  const std::unique_ptr<Destination> uplink =
      MakeUplink(connection, {.patience = kRelayPatience, .sheds = true});
  RUNVOW_ASSIGN_OR_RETURN(const RelayOutcome outcome,
                          Watch(flags, {plan->specs, plan->threshold}, *uplink));
  return StatusOf(outcome);
}

}  // namespace

absl::StatusOr<int> RunCommand(const Flags& flags) {
  if (flags.server) return RunWithServer(flags);
  if (flags.specs.empty() && !flags.invariants && flags.record.empty()) {
    return Invalid(
        "there is nothing to watch for; give --spec, --invariants, --record or --server");
  }
  if (flags.fail_on == "anomaly" && !flags.invariants) {
    return Invalid("--fail-on anomaly needs --invariants");
  }
  RUNVOW_ASSIGN_OR_RETURN(const Spec spec, LoadSpecFiles(flags.specs));
  RUNVOW_ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, Output::Open(flags, stderr));
  const EngineOptions options = EngineOptionsOf(flags);
  Engine engine(spec, options, output->listener());
  RUNVOW_ASSIGN_OR_RETURN(const RelayOutcome outcome,
                          Watch(flags, {spec.sources, options.threshold}, engine));
  const absl::StatusOr<int> verdict = output->Finish(engine.Summarize());
  if (!verdict.ok()) Tell(verdict.status());
  if (outcome.exit_status != 0) return StatusOf(outcome);
  return outcome.refusal.ok() ? verdict.value_or(kWrongCall) : kWrongCall;
}

}  // namespace runvow
