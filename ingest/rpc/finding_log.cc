#include "ingest/rpc/finding_log.h"

#include <algorithm>

#include "proto/report_codec.h"

namespace runvow {
namespace {

constexpr size_t kMessageBytes = size_t{256} << 10;

}  // namespace

void FindingLog::Append(const std::vector<Finding>& findings) {
  {
    const std::lock_guard lock(mutex_);
    for (const Finding& finding : findings) {
      v1::Finding wire;
      Encode(finding, wire);
      bytes_ += encoded_.emplace_back(wire.SerializeAsString()).size();
    }
    for (; bytes_ > budget_; ++first_) {
      bytes_ -= encoded_.front().size();
      encoded_.pop_front();
    }
  }
  WakeAll();
}

uint64_t FindingLog::end() const {
  const std::lock_guard lock(mutex_);
  return first_ + encoded_.size();
}

uint64_t FindingLog::Read(uint64_t& next, uint64_t stop, v1::ReportResponse& out) const {
  const std::lock_guard lock(mutex_);
  const uint64_t forgotten = std::max(std::min(first_, stop), next) - next;
  next += forgotten;
  stop = std::min(stop, first_ + encoded_.size());
  for (size_t bytes = 0; next < stop && bytes < kMessageBytes; ++next) {
    const std::string& finding = encoded_[next - first_];
    out.add_findings()->ParseFromString(finding);
    bytes += finding.size();
  }
  return forgotten;
}

bool FindingLog::Await(uint64_t next, std::function<void()> wake) {
  const std::lock_guard lock(mutex_);
  if (next < first_ + encoded_.size()) return false;
  waiters_.push_back(std::move(wake));
  return true;
}

void FindingLog::WakeAll() {
  std::vector<std::function<void()>> waiters;
  {
    const std::lock_guard lock(mutex_);
    waiters.swap(waiters_);
  }
  for (const std::function<void()>& wake : waiters) wake();
}

}  // namespace runvow
