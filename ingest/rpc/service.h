// The gRPC service, with its engine.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "ingest/rpc/endpoint.h"
#include "shards/engine.h"

namespace runvow {

struct ServiceOptions {
  Endpoint endpoint;
  EngineOptions engine;
  // How long a stream whose call broke waits for its client, before it ends as broken.
  std::chrono::milliseconds grace = std::chrono::seconds(30);
  size_t finding_budget = size_t{128} << 20;  // Bytes.
};

// Serves until it is destroyed. Its threads are as many whatever the number of calls.
class Service {
 public:
  // The spec must outlive it.
  static absl::StatusOr<std::unique_ptr<Service>> Start(const Spec& spec,
                                                        const ServiceOptions& options);

  virtual ~Service() = default;

  // With the port that it got, if it asked for port 0.
  virtual const Endpoint& endpoint() const = 0;
};

}  // namespace runvow
