#include "ingest/rpc/outbox.h"

#include <algorithm>

namespace runvow {
namespace {

constexpr size_t kSitesPerBatch = 512;  // Fits in a message whatever their size.

size_t BytesOf(const Batch& batch) {
  return sizeof batch + batch.size() * 12 + batch.values.size() * sizeof(Value) +
         batch.text_bytes.size() + batch.samples.sites.size() * 24 +
         batch.new_sites.size() * sizeof(Site);
}

// Leaves in `digest` what later batches depend on: sites, and the count of events.
Epoch& Absorb(const Batch& batch, Epoch::Reason reason, Batch& digest) {
  std::ranges::copy(batch.new_sites, std::back_inserter(digest.new_sites));
  Epoch& epoch = digest.epoch ? *digest.epoch : digest.epoch.emplace(Epoch{.reason = reason});
  epoch.skipped += batch.size() + (batch.epoch ? batch.epoch->skipped : 0);
  return epoch;
}

std::vector<BatchPtr> Expand(const Batch& digest) {
  std::vector<BatchPtr> batches;
  std::span<const Site> sites = digest.new_sites;
  while (digest.epoch && (batches.empty() || !sites.empty())) {
    auto batch = std::make_shared<Batch>();
    if (batches.empty()) batch->epoch = digest.epoch;
    const std::span<const Site> some = sites.first(std::min(sites.size(), kSitesPerBatch));
    batch->new_sites.assign(some.begin(), some.end());
    sites = sites.subspan(some.size());
    batches.push_back(std::move(batch));
  }
  return batches;
}

}  // namespace

uint64_t Outbox::Undelivered() const {
  uint64_t total = shed_total_;
  for (const BatchPtr& batch : queue_) total += batch->size() + batch->samples.sites.size();
  return total;
}

void Outbox::Append(BatchPtr batch) {
  bytes_ += BytesOf(*batch);
  queue_.push_back(std::move(batch));
}

void Outbox::Add(BatchPtr batch) {
  if (shed_.epoch) {
    for (BatchPtr& part : Expand(std::exchange(shed_, {}))) Append(std::move(part));
    ++losses_;
  }
  Append(std::move(batch));
}

void Outbox::Shed(const Batch& batch) {
  const uint64_t count = batch.size() + batch.samples.sites.size();
  Absorb(batch, Epoch::Reason::kLoss, shed_).lost += count + (batch.epoch ? batch.epoch->lost : 0);
  shed_total_ += count;
}

void Outbox::Acknowledge(uint64_t sequence) {
  for (; acknowledged_ < sequence && !queue_.empty(); ++acknowledged_) {
    Absorb(*queue_.front(), Epoch::Reason::kRestart, settled_);
    bytes_ -= BytesOf(*queue_.front());
    queue_.pop_front();
  }
}

void Outbox::Restart() {
  const std::deque<BatchPtr> waiting = std::exchange(queue_, {});
  bytes_ = 0;
  acknowledged_ = 0;
  ++losses_;
  for (BatchPtr& part : Expand(std::exchange(settled_, {}))) Append(std::move(part));
  for (const BatchPtr& batch : waiting) Append(batch);
}

}  // namespace runvow
