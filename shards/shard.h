// The slices and invariants that one thread owns.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "invariant_core/learner.h"
#include "shards/job.h"

namespace runvow {

class Shard {
 public:
  Shard(const Spec& spec, uint32_t index, uint32_t shards, double threshold)
      : spec_(spec), index_(index), shards_(shards), learner_(threshold) {}

  // Takes every job, in the order of admission, and fills in its own part.
  void Process(Job& job);

 private:
  struct Lane {
    std::vector<Symbol> symbols;       // By site.
    std::unique_ptr<Monitor> monitor;  // Made when it is first needed.
  };
  struct StreamState {
    std::vector<Lane> lanes;           // By property.
    std::vector<uint32_t> invariants;  // By site. kForeign unless this shard owns it.
  };
  static constexpr uint32_t kForeign = ~uint32_t{0};

  void Define(StreamState& state, const SiteRole& role);
  void Judge(size_t property, Lane& lane, Job& job) const;

  const Spec& spec_;
  const uint32_t index_;
  const uint32_t shards_;
  Learner learner_;
  absl::node_hash_map<uint64_t, StreamState> streams_;
};

}  // namespace runvow
