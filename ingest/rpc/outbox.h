// The batches of one stream that the server has not acknowledged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "events/batch.h"

namespace runvow {

class Outbox {
 public:
  // Roughly.
  size_t bytes() const { return bytes_; }
  bool is_empty() const { return queue_.empty(); }
  uint64_t acknowledged() const { return acknowledged_; }
  uint64_t last() const { return acknowledged_ + queue_.size(); }
  const Batch& at(uint64_t sequence) const { return *queue_[sequence - acknowledged_ - 1]; }

  // Events and samples that the server does not have, and will not get unless the queue empties.
  uint64_t Undelivered() const;
  // How often something was shed, or the server restarted.
  uint64_t losses() const { return losses_; }

  void Add(BatchPtr batch);
  // Keeps only the batch's sites and its size. The next batch to be added starts an epoch.
  void Shed(const Batch& batch);
  void Acknowledge(uint64_t sequence);
  // Starts again at sequence number 1, for a server that has forgotten what it acknowledged.
  void Restart();

 private:
  void Append(BatchPtr batch);

  std::deque<BatchPtr> queue_;
  size_t bytes_ = 0;
  uint64_t acknowledged_ = 0;
  uint64_t losses_ = 0;
  uint64_t shed_total_ = 0;
  Batch shed_;     // Stands for what was shed since the last Add().
  Batch settled_;  // Stands for what was acknowledged.
};

}  // namespace runvow
