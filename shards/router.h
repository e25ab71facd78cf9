// Decides which shards get each event and sample of one stream.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "events/stream.h"
#include "shards/job.h"

namespace runvow {

class Router {
 public:
  Router(const Spec& spec, uint32_t shards, uint64_t stream, StreamInfo info);

  // The batch must be well formed, as those of the readers and the decoder are. Fails, and changes
  // nothing, if it defines a site that the spec or the limits do not allow.
  absl::StatusOr<std::unique_ptr<Job>> Route(BatchPtr batch);

 private:
  // What one property needs.
  struct Lane {
    std::vector<Symbol> symbols;  // By site.
    // The values that stood where a slice of another shard may have taken them. The garbage of any
    // other value concerns its owner alone.
    absl::flat_hash_set<Value> shared;
    bool shared_overflowed = false;
  };

  absl::Status Check(const Batch& batch) const;
  SiteRole Define(const Site& site);
  void Tally(Job& job);
  void RouteEvents(size_t property, Job& job);
  void Scatter(size_t property, Job& job);
  static bool IsGarbageShared(const Plan& plan, Lane& lane, Value value);
  void RouteSamples(Job& job) const;

  const Spec& spec_;
  const uint32_t shards_;
  const uint64_t stream_;
  const StreamInfo info_;
  bool opened_ = false;
  bool late_ = false;
  uint64_t next_event_ = 1;
  size_t site_bytes_ = 0;
  std::vector<Lane> lanes_;
  std::vector<uint32_t> shard_of_site_;
  // By site, and all zero between batches. Neighbouring events count in different lanes, so that
  // one need not wait for the other.
  static constexpr size_t kCountLanes = 8;
  std::vector<std::array<uint32_t, kCountLanes>> counts_;
};

}  // namespace runvow
