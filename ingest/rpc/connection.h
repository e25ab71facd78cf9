// A client's channel to a server, and the calls that need no more than one thread.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "events/finding.h"
#include "events/vocabulary.h"
#include "ingest/rpc/endpoint.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace runvow {

// What a server watches for.
struct ServerPlan {
  Vocabulary vocabulary;
  std::vector<SpecSource> specs;
  double threshold = 1;
};

// Thread-safe. It connects when it is first used, and again after an outage.
class Connection {
 public:
  explicit Connection(Endpoint endpoint);

  // Waits that long for a server to come up. With 0, it fails as soon as it finds none.
  absl::StatusOr<ServerPlan> FetchPlan(std::chrono::milliseconds patience) const;

  // `listener` may also be called with no findings.
  absl::StatusOr<Summary> Report(bool follow,
                                 const std::function<void(std::vector<Finding>)>& listener) const;

  const Endpoint& endpoint() const { return endpoint_; }
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  void Authorize(grpc::ClientContext& context) const;
  // Names the server.
  absl::Status Explain(const grpc::Status& status) const;

 private:
  const Endpoint endpoint_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace runvow
