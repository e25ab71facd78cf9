#include "monitor/idle_filter.h"

#include <algorithm>

#include "monitor/matcher.h"

namespace runvow {
namespace {

constexpr size_t kPrefetchDistance = 24;

}  // namespace

IdleFilter::IdleFilter(const Plan& plan, SliceStore& store, ValuePool& pool)
    : store_(store), pool_(pool) {
  for (size_t index = 0; index < plan.events.size(); ++index) {
    const EventPlan& event = plan.events[index];
    const Pattern& pattern = plan.patterns[event.patterns[0]];
    const Matcher matcher(pattern);
    if (matcher.binders.empty()) continue;
    const auto [position, variable] = matcher.binders.back();
    const bool listed_there =
        pattern.lists.size() == 1 && plan.lists[pattern.lists[0]].variable == variable;
    const bool only_there =
        event.patterns.size() == 1 && pattern.lookups.empty() && plan.loose == 0;
    shortcuts_[index] = {position, matcher.binders.front().position,
                         listed_there && only_there ? pattern.lists[0] : kNoList};
  }
}

void IdleFilter::Prepare(const Delivery& delivery) {
  static thread_local Column<Probe> probes;
  probes.resize(delivery.events.size() + kPrefetchDistance);
  Probe* probe = probes.data();
  probes_ = {probe, delivery.events.size()};
  const Batch& batch = delivery.batch;
  const std::span<const Value> values = batch.values;
  const uint32_t* const sites = batch.sites.data();
  const uint32_t* const starts = batch.starts.data();
  const Symbol* const symbols = delivery.symbols.data();
  for (const uint32_t index : delivery.events) {
    const Shortcut shortcut = shortcuts_[symbols[sites[index]]];
    if (starts[index] == values.size()) {  // The event has no value.
      *probe++ = {};
      continue;
    }
    Value value = values[starts[index] + shortcut.position];
    if (value.kind() == Value::Kind::kBatchText) [[unlikely]] {
      value = pool_.Import(batch, value);
    }
    *probe++ = {value, SliceStore::Hash(value),
                SliceStore::Hash(values[starts[index] + shortcut.other_position]),
                pool_.NeedsEntry(value) ? kNoList : shortcut.list};
  }
  std::fill_n(probe, kPrefetchDistance, Probe());
}

size_t IdleFilter::Next(size_t i) const {
  const SliceStore::View store(store_);
  for (const Probe* const probes = probes_.data(); i < probes_.size(); ++i) {
    store.Prefetch(probes[i + kPrefetchDistance].hash);
    store.Prefetch(probes[i + kPrefetchDistance].other_hash);
    const Probe& probe = probes[i];
    if (probe.list == kNoList || store.HasSlices(probe.value, probe.hash, probe.list)) break;
  }
  return i;
}

}  // namespace runvow
