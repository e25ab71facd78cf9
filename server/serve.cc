#include "server/serve.h"

#include <csignal>
#include <cstdlib>

#include "events/descriptor.h"
#include "events/status.h"

namespace runvow {

absl::Status Serve(const Spec& spec, const ServiceOptions& options,
                   const std::function<void(const Endpoint&)>& on_listening) {
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  RaiseDescriptorLimit();
  setenv("GRPC_VERBOSITY", "NONE", /*replace=*/0);  // Its errors come back as statuses.
  RUNVOW_ASSIGN_OR_RETURN(const std::unique_ptr<Service> service, Service::Start(spec, options));
  on_listening(service->endpoint());
  int signal = 0;
  sigwait(&stop, &signal);
  return absl::OkStatus();
}

}  // namespace runvow
