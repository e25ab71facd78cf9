// One admitted batch on its way through the shards.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "events/batch.h"
#include "events/column.h"
#include "events/slice.h"
#include "events/stream.h"
#include "invariant_core/learner.h"
#include "monitor/monitor.h"

namespace runvow {

// Indices into a batch, in order.
class Selection {
 public:
  std::span<const uint32_t> indices() const {
    return all_ > 0 ? Ascending(all_) : std::span(chosen_);
  }

  size_t size() const { return all_ + chosen_.size(); }

  void ChooseAll(size_t count) { all_ = count; }
  Column<uint32_t>& chosen() { return chosen_; }

 private:
  // 0, 1, 2 and so on. Valid until the thread asks for more.
  static std::span<const uint32_t> Ascending(size_t count);

  size_t all_ = 0;
  Column<uint32_t> chosen_;
};

// The shard that holds a property which cannot be split, for one stream.
inline uint32_t HomeShard(uint64_t stream, size_t property, uint32_t shards) {
  return (stream + property) % shards;
}

// What the engine makes of a site.
struct SiteRole {
  std::vector<Symbol> symbols;  // By property.
  std::string invariant;        // The location key, if it samples.
  uint32_t shard = 0;           // That owns the invariant.
};

// How one property fared on one shard.
struct PropertyResult {
  std::vector<Breach> breaches;
  bool undecided = false;  // Evaluation errors leave the verdict open.
  bool left_open = false;  // The stream ended, not by a clean exit, with an obligation open.
};

// Only its shard touches a part, until `pending` is zero.
struct alignas(64) ShardPart {
  std::vector<Selection> events;  // By property.
  Selection samples;
  std::vector<PropertyResult> results;  // By property.
  std::vector<Relaxation> relaxations;
};

struct Job {
  uint64_t stream = 0;
  std::optional<StreamInfo> opens;  // In the stream's first job.
  BatchPtr batch;
  uint64_t first_event = 1;  // The number, in the stream, of the batch's event 0.
  bool late = false;         // The stream has had an epoch.
  std::vector<SiteRole> new_sites;
  std::vector<ShardPart> parts;  // By shard.
  std::vector<std::pair<uint32_t, uint32_t>>
      tally;  // Each site that has events here, and how many.

  std::atomic<uint32_t> pending = 0;  // Shards that have not passed it.
  std::function<void()> on_released;
};

}  // namespace runvow
