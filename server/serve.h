// The life of a server process.
#pragma once

#include <functional>

#include "absl/status/status.h"
#include "ingest/rpc/service.h"

namespace runvow {

// Serves until SIGINT or SIGTERM. Call it before any thread has started.
absl::Status Serve(const Spec& spec, const ServiceOptions& options,
                   const std::function<void(const Endpoint&)>& on_listening);

}  // namespace runvow
