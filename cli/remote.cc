// The server, and the commands that talk to one.
#include <chrono>

#include "cli/commands.h"
#include "cli/trace_file.h"
#include "cli/wiring.h"
#include "events/status.h"
#include "ingest/rpc/connection.h"
#include "ingest/rpc/uplink.h"
#include "server/serve.h"

namespace runvow {

absl::StatusOr<int> ServeCommand(const Flags& flags) {
  RUNVOW_ASSIGN_OR_RETURN(const Spec spec, LoadSpecFiles(flags.specs));
  RUNVOW_ASSIGN_OR_RETURN(const Endpoint endpoint, EndpointOf(flags));
  if (spec.plans.empty()) Tell("without --spec, only invariants are checked");
  RUNVOW_RETURN_IF_ERROR(
      Serve(spec, {.endpoint = endpoint, .engine = EngineOptionsOf(flags)},
            [](const Endpoint& bound) { Tell("listening on " + bound.Text()); }));
  return kClean;
}

absl::StatusOr<int> SendCommand(const Flags& flags) {
  RUNVOW_ASSIGN_OR_RETURN(const Endpoint endpoint, EndpointOf(flags));
  RUNVOW_ASSIGN_OR_RETURN(const std::unique_ptr<TraceFile> file,
                          TraceFile::Open(flags.operands[0]));
  const auto patience =
      std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(flags.patience));
  const Connection connection(endpoint);
  absl::StatusOr<ServerPlan> plan = connection.FetchPlan({});
  if (absl::IsUnavailable(plan.status())) {
    Tell(fmt::format("waiting up to {} s for a server at {}", flags.patience, endpoint.Text()));
    plan = connection.FetchPlan(patience);
  }
  RUNVOW_RETURN_IF_ERROR(plan.status());

  const std::unique_ptr<Destination> uplink = MakeUplink(connection, {.patience = patience});
  const absl::Status read = file->Read(plan->vocabulary, *uplink, /*shows_progress=*/true);
  const absl::Status delivered = uplink->Drain();
  RUNVOW_RETURN_IF_ERROR(read);
  RUNVOW_RETURN_IF_ERROR(delivered);
  return kClean;
}

absl::StatusOr<int> ReportCommand(const Flags& flags) {
  RUNVOW_ASSIGN_OR_RETURN(const Endpoint endpoint, EndpointOf(flags));
  RUNVOW_ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, Output::Open(flags, stdout));
  RUNVOW_ASSIGN_OR_RETURN(const Summary summary,
                          Connection(endpoint).Report(flags.follow, output->listener()));
  return output->Finish(summary);
}

}  // namespace runvow
