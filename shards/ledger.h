// Keeps the counts and verdicts of the summary, job by job in the order of admission.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "events/finding.h"
#include "shards/job.h"
#include "shards/stream_record.h"

namespace runvow {

class Ledger {
 public:
  Ledger(const Spec& spec, uint32_t shards);

  // Every shard must have passed the job. Returns its findings, in order.
  std::vector<Finding> Enter(Job& job);

  Summary Summarize() const;

 private:
  struct Account {
    PropertySummary summary;  // Its reason is the first that arose.
    bool watched = false;
  };

  StreamRecord& Open(const Job& job);
  void Define(StreamRecord& stream, const Job& job);
  void Count(StreamRecord& stream, const Job& job);
  void Close(const Job& job);
  void Doubt(size_t property, const StreamRecord& stream, std::string_view reason);

  const Spec& spec_;
  Summary totals_;
  std::vector<Account> accounts_;
  std::map<uint64_t, StreamRecord> open_;
  std::deque<StreamSummary> ended_;
  std::map<std::string, uint64_t> unused_;
};

}  // namespace runvow
