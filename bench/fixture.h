// A real server process, and load to send to it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "events/batch.h"
#include "ingest/rpc/connection.h"

namespace runvow::bench {

// Throws if the status is an error.
void Require(const absl::Status& status);

// A process of ours, one of whose descriptors is a pipe to us. It is ended with this object.
class Process {
 public:
  Process(const std::vector<std::string>& command, int piped);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Empty at the end.
  std::string ReadLine();
  // A number from /proc/PID/status, such as "Threads" or "VmHWM".
  double Status(const std::string& field) const;

 private:
  pid_t pid_ = 0;
  std::FILE* pipe_ = nullptr;
};

// `runvow serve` on loopback TCP, with default flags but for RUNVOW_BENCH_SHARDS.
class Server {
 public:
  explicit Server(const std::string& property);

  const Endpoint& endpoint() const { return endpoint_; }
  const Process& process() const { return process_; }
  Summary Summarize() const;

 private:
  Process process_;
  Endpoint endpoint_;
};

std::string RunvowPath();
std::string PropertyPath(const std::string& name);

// Batches that can be sent over and over, after `first`.
struct Load {
  BatchPtr first;
  std::vector<BatchPtr> cycle;
  uint64_t size = 0;  // Events and samples in the cycle.
};

// For OpenClose: `live` files at a time, in random order. Each is opened, written to, closed and
// then garbage, and no id comes twice in a cycle.
Load FileLoad(size_t live, size_t events, size_t batch_size);
// Unfiltered samples of `sites` variables, in random order.
Load SampleLoad(size_t sites, size_t samples, size_t batch_size);

BatchPtr CleanEnd();
int64_t NowNanoseconds();
double Percentile(std::vector<double> values, double share);

}  // namespace runvow::bench
