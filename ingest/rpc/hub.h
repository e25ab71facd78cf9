// What the calls of one server share, and the calls themselves.
#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <string>

#include "absl/status/status.h"
#include "ingest/rpc/finding_log.h"
#include "ingest/rpc/session.h"
#include "proto/runvow.grpc.pb.h"
#include "shards/engine.h"

namespace runvow {

struct Hub {
  // Ingest takes raw bytes, so that a message that does not parse can be told from a broken call.
  using Service =
      v1::Runvow::WithRawMethod_Ingest<v1::Runvow::WithAsyncMethod_Report<v1::Runvow::Service>>;

  Hub(const Spec& spec, EngineOptions options, size_t finding_budget,
      std::string required_authorization);

  absl::Status Authorize(const grpc::ServerContext& context) const;

  const std::string authorization;  // Empty if none is needed.
  Service service;
  v1::Plan plan;
  FindingLog log;
  Engine engine;
  SessionTable sessions;
  std::atomic<uint32_t> ingest_calls = 0;  // That carry a stream.
  std::atomic<uint32_t> calls = 0;         // That exist.
  std::atomic<bool> stopping = false;
};

// Counts a call while it exists. Declare it first, so that it goes last.
class CallCount {
 public:
  explicit CallCount(Hub& hub) : hub_(hub) { ++hub_.calls; }
  CallCount(const CallCount&) = delete;
  CallCount& operator=(const CallCount&) = delete;
  ~CallCount() { --hub_.calls; }

 private:
  Hub& hub_;
};

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

// Each waits for one call. When it comes, another takes its place.
void AwaitIngestCall(Hub& hub, grpc::ServerCompletionQueue& queue);
void AwaitReportCall(Hub& hub, grpc::ServerCompletionQueue& queue);

}  // namespace runvow
