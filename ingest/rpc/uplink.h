// Sends streams to a server, and resumes them after an outage. Only an acknowledgement counts as
// delivery.
#pragma once

#include <chrono>
#include <memory>

#include "events/stream.h"
#include "ingest/rpc/connection.h"

namespace runvow {

struct UplinkOptions {
  // How long to wait for a server that acknowledges nothing.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  // After that, drop and count what does not fit, rather than fail.
  bool sheds = false;
  // For each stream. Push() waits while this much is not acknowledged.
  size_t queue_bytes = size_t{4} << 20;
};

// It has one thread of its own. The connection must outlive it.
std::unique_ptr<Destination> MakeUplink(const Connection& connection, UplinkOptions options);

}  // namespace runvow
