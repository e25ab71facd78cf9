// The findings that a server keeps for reports.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "events/finding.h"
#include "proto/runvow.pb.h"

namespace runvow {

// Thread-safe. Findings are numbered from 0. Past a budget of bytes, the oldest are forgotten.
class FindingLog {
 public:
  explicit FindingLog(size_t budget) : budget_(budget) {}

  void Append(const std::vector<Finding>& findings);

  // The number that the next finding will have.
  uint64_t end() const;

  // Copies one message's worth of the findings from `next` up to `stop`, and advances `next`.
  // Returns how many it had to pass over as forgotten.
  uint64_t Read(uint64_t& next, uint64_t stop, v1::ReportResponse& out) const;

  // Calls `wake` once, at the next Append() or WakeAll(). Returns false instead if `next` is there.
  bool Await(uint64_t next, std::function<void()> wake);
  void WakeAll();

 private:
  const size_t budget_;
  mutable std::mutex mutex_;
  std::deque<std::string> encoded_;
  uint64_t first_ = 0;
  size_t bytes_ = 0;
  std::vector<std::function<void()>> waiters_;
};

}  // namespace runvow
