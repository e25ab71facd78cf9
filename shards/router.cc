#include "shards/router.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "events/status.h"
#include "invariant_core/invariant.h"
#include "shards/limits.h"

namespace runvow {
namespace {

constexpr size_t kMaxSharedValues = size_t{1} << 20;

size_t BytesOf(const Site& site) {
  const Location& at = site.location;
  return site.name.size() + site.callee.size() + at.file.size() + at.function.size() +
         at.source.size();
}

// Appends to the selections of all shards, with no check of their room on the way.
class Scatterer {
 public:
  template <typename SelectionOf>
  Scatterer(Job& job, size_t most, const SelectionOf& selection_of) : shards_(job.parts.size()) {
    static thread_local Column<uint32_t> scratch;
    const size_t stride = most + 16;  // Keeps the shards' ends in different cache sets.
    scratch.resize(stride * shards_);
    for (size_t shard = 0; shard < shards_; ++shard) {
      begins_[shard] = ends_[shard] = scratch.data() + shard * stride;
      targets_[shard] = &selection_of(job.parts[shard]).chosen();
    }
  }

  void Send(uint32_t shard, uint32_t index) { *ends_[shard]++ = index; }
  void Broadcast(uint32_t index) {
    for (size_t shard = 0; shard < shards_; ++shard) Send(shard, index);
  }
  void Finish() {
    for (size_t shard = 0; shard < shards_; ++shard) {
      targets_[shard]->resize(ends_[shard] - begins_[shard]);
      std::copy(begins_[shard], ends_[shard], targets_[shard]->data());
    }
  }

 private:
  size_t shards_;
  std::array<uint32_t*, kMaxShards> begins_{};
  std::array<uint32_t*, kMaxShards> ends_{};
  std::array<Column<uint32_t>*, kMaxShards> targets_{};
};

}  // namespace

Router::Router(const Spec& spec, uint32_t shards, uint64_t stream, StreamInfo info)
    : spec_(spec),
      shards_(shards),
      stream_(stream),
      info_(std::move(info)),
      lanes_(spec.plans.size()) {}

absl::Status Router::Check(const Batch& batch) const {
  size_t bytes = site_bytes_;
  for (const Site& site : batch.new_sites) {
    bytes += BytesOf(site);
    if (site.kind != Site::Kind::kEvent) continue;
    absl::Status status = spec_.vocabulary.CheckArity(site.name, site.arity);
    if (status.ok()) continue;
    if (site.location.file.empty()) return status;
    return At(fmt::format("{}:{}", site.location.file, site.location.line), status);
  }
  if (counts_.size() + batch.new_sites.size() > kMaxSites || bytes > kMaxSiteBytes) {
    return Invalid("a stream has at most {} sites, with {} bytes of text in all", kMaxSites,
                   kMaxSiteBytes);
  }
  return absl::OkStatus();
}

SiteRole Router::Define(const Site& site) {
  SiteRole role;
  const EventName* known =
      site.kind == Site::Kind::kEvent ? spec_.vocabulary.Find(site.name) : nullptr;
  for (size_t property = 0; property < lanes_.size(); ++property) {
    role.symbols.push_back(known == nullptr ? kUnusedSymbol
                                            : SymbolOf(spec_.plans[property], *known));
    lanes_[property].symbols.push_back(role.symbols.back());
  }
  if (site.kind == Site::Kind::kSample) {
    role.invariant = LocationKey(info_, site);
    role.shard = ShardOf(StableHash(role.invariant), shards_);
  }
  shard_of_site_.push_back(role.shard);
  counts_.emplace_back();
  site_bytes_ += BytesOf(site);
  return role;
}

absl::StatusOr<std::unique_ptr<Job>> Router::Route(BatchPtr batch) {
  RUNVOW_RETURN_IF_ERROR(Check(*batch));
  auto job = std::make_unique<Job>();
  job->stream = stream_;
  if (!std::exchange(opened_, true)) job->opens = info_;
  if (batch->epoch) {
    late_ = true;
    next_event_ += batch->epoch->skipped;
  }
  job->late = late_;
  job->first_event = std::exchange(next_event_, next_event_ + batch->size());
  for (const Site& site : batch->new_sites) job->new_sites.push_back(Define(site));
  job->batch = std::move(batch);
  job->parts.resize(shards_);
  for (ShardPart& part : job->parts) part.events.resize(lanes_.size());
  Tally(*job);
  for (size_t property = 0; property < lanes_.size(); ++property) RouteEvents(property, *job);
  RouteSamples(*job);
  return job;
}

void Router::Tally(Job& job) {
  const std::span<const uint32_t> sites = job.batch->sites;
  const auto take = [&](uint32_t site) {
    const std::array<uint32_t, kCountLanes> lanes = std::exchange(counts_[site], {});
    if (const uint32_t count = std::reduce(lanes.begin(), lanes.end()); count > 0) {
      job.tally.emplace_back(site, count);
    }
  };
  auto* const counts = counts_.data();
  size_t event = 0;
  for (; event + kCountLanes <= sites.size(); event += kCountLanes) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kCountLanes; ++lane) ++counts[sites[event + lane]][lane];
  }
  for (; event < sites.size(); ++event) ++counts[sites[event]][0];
  if (counts_.size() < sites.size()) {
    for (uint32_t site = 0; site < counts_.size(); ++site) take(site);
  } else {
    std::ranges::for_each(sites, take);
  }
}

void Router::RouteEvents(size_t property, Job& job) {
  const Plan& plan = spec_.plans[property];
  const std::vector<Symbol>& symbols = lanes_[property].symbols;
  const Column<uint32_t>& sites = job.batch->sites;
  size_t used = 0;
  for (const auto& [site, count] : job.tally) used += symbols[site] == kUnusedSymbol ? 0 : count;
  if (used == 0 || (late_ && !CanStartLate(plan))) return;
  if (shards_ > 1 && plan.partition) return Scatter(property, job);

  Selection& selection = job.parts[HomeShard(stream_, property, shards_)].events[property];
  if (used == sites.size()) return selection.ChooseAll(used);
  selection.chosen().resize(used + 1);
  uint32_t* end = selection.chosen().data();
  for (uint32_t index = 0; index < sites.size(); ++index) {
    *end = index;
    end += symbols[sites[index]] == kUnusedSymbol ? 0 : 1;
  }
  selection.chosen().pop_back();
}

bool Router::IsGarbageShared(const Plan& plan, Lane& lane, Value value) {
  if (value.kind() == Value::Kind::kObject && plan.has_data) {
    return true;  // A free variable may hold it.
  }
  if (value.kind() == Value::Kind::kBatchText) return plan.root() > 1;
  return lane.shared_overflowed || (!lane.shared.empty() && lane.shared.erase(value) > 0);
}

void Router::Scatter(size_t property, Job& job) {
  const Plan& plan = spec_.plans[property];
  const Batch& batch = *job.batch;
  Lane& lane = lanes_[property];
  Scatterer out(job, batch.size(),
                [&](ShardPart& part) -> Selection& { return part.events[property]; });
  const auto owner = [&](Value value) { return ShardOf(batch.Fingerprint(value), shards_); };
  for (uint32_t index = 0; index < batch.size(); ++index) {
    const Symbol symbol = lane.symbols[batch.sites[index]];
    if (symbol == kUnusedSymbol) continue;
    const Value* values = batch.values.data() + batch.starts[index];
    if (symbol == kGarbageSymbol) {
      IsGarbageShared(plan, lane, values[0]) ? out.Broadcast(index)
                                             : out.Send(owner(values[0]), index);
      continue;
    }
    const EventPlan& event = plan.events[symbol];
    for (const uint32_t position : event.shared_positions) {
      if (!lane.shared_overflowed && values[position].kind() != Value::Kind::kBatchText) {
        lane.shared.insert(values[position]);
      }
    }
    if (event.broadcast) {
      out.Broadcast(index);
    } else if (event.owner_positions.size() == 1) {
      out.Send(owner(values[event.owner_positions[0]]), index);
    } else {
      uint64_t owners = 0;
      for (const uint32_t position : event.owner_positions) {
        owners |= uint64_t{1} << owner(values[position]);
      }
      ForEachBit(owners, [&](uint32_t shard) { out.Send(shard, index); });
    }
  }
  out.Finish();
  if (lane.shared.size() > kMaxSharedValues) {
    lane.shared = {};
    lane.shared_overflowed = true;
  }
}

void Router::RouteSamples(Job& job) const {
  const Column<uint32_t>& sites = job.batch->samples.sites;
  if (shards_ == 1 || sites.empty()) return job.parts[0].samples.ChooseAll(sites.size());
  Scatterer out(job, sites.size(), [](ShardPart& part) -> Selection& { return part.samples; });
  for (uint32_t index = 0; index < sites.size(); ++index) {
    out.Send(shard_of_site_[sites[index]], index);
  }
  out.Finish();
}

}  // namespace runvow
