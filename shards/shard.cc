#include "shards/shard.h"

#include <algorithm>

namespace runvow {

void Shard::Process(Job& job) {
  const Batch& batch = *job.batch;
  ShardPart& part = job.parts[index_];
  StreamState& state = streams_[job.stream];
  state.lanes.resize(spec_.plans.size());
  part.results.resize(spec_.plans.size());
  for (const SiteRole& role : job.new_sites) Define(state, role);
  for (size_t property = 0; property < state.lanes.size(); ++property) {
    Judge(property, state.lanes[property], job);
  }
  learner_.Consume(batch.samples, part.samples.indices(), state.invariants, part.relaxations);
  for (const HeldBack& held : batch.held_back) {
    if (state.invariants[held.site] != kForeign) {
      learner_.Count(state.invariants[held.site], held.count);
    }
  }
  if (batch.end) streams_.erase(job.stream);
}

void Shard::Define(StreamState& state, const SiteRole& role) {
  for (size_t property = 0; property < state.lanes.size(); ++property) {
    state.lanes[property].symbols.push_back(role.symbols[property]);
  }
  const bool owned = !role.invariant.empty() && role.shard == index_;
  state.invariants.push_back(owned ? learner_.IndexOf(role.invariant) : kForeign);
}

void Shard::Judge(size_t property, Lane& lane, Job& job) const {
  const Plan& plan = spec_.plans[property];
  const Batch& batch = *job.batch;
  PropertyResult& result = job.parts[index_].results[property];
  const std::span<const uint32_t> events = job.parts[index_].events[property].indices();
  if (batch.epoch) lane.monitor = nullptr;

  // A property such as Exists(x) can fail for having no event at all.
  const bool owes_verdict = batch.end && !job.late && !plan.partition &&
                            HomeShard(job.stream, property, shards_) == index_;
  if (lane.monitor == nullptr && (!events.empty() || owes_verdict)) {
    lane.monitor = MakeMonitor(plan, {.shard = index_, .shards = shards_, .late = job.late});
  }
  if (!events.empty()) {
    lane.monitor->Consume({batch, events, lane.symbols, job.first_event}, result.breaches);
  }
  if (!batch.end || lane.monitor == nullptr) return;

  std::vector<Breach> open;
  result.undecided = !lane.monitor->Finish(open);
  if (plan.property.waives_exit) return;
  if (batch.end == EndReason::kExit) {
    std::ranges::move(open, std::back_inserter(result.breaches));
  } else {
    result.left_open = !open.empty();
  }
}

}  // namespace runvow
