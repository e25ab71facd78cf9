#include "invariant_core/learner.h"

namespace runvow {

uint32_t Learner::IndexOf(const std::string& key) {
  const auto [entry, is_new] = index_of_key_.try_emplace(key, invariants_.size());
  if (is_new) invariants_.push_back({});
  return entry->second;
}

void Learner::Consume(const Samples& samples, std::span<const uint32_t> chosen,
                      std::span<const uint32_t> index_of_site, std::vector<Relaxation>& out) {
  const bool counted = !samples.counts.empty();
  for (const uint32_t sample : chosen) {
    Invariant& invariant = invariants_[index_of_site[samples.sites[sample]]];
    const auto value = static_cast<uint64_t>(samples.values[sample]);
    invariant.samples += counted ? samples.counts[sample] : 1;
    if (!invariant.has_value || !invariant.mask.Admits(value)) [[unlikely]] {
      Relax(invariant, value, sample, out);
    }
  }
}

void Learner::Relax(Invariant& invariant, uint64_t value, uint32_t sample,
                    std::vector<Relaxation>& out) const {
  if (!invariant.has_value) {
    invariant.mask.first = value;
    invariant.has_value = true;
    return;
  }
  const Mask before = invariant.mask;
  invariant.mask = before.Relaxed(value);
  if (Drop(before, invariant.mask, invariant.samples) > threshold_) {
    out.push_back({sample, before, invariant.mask, invariant.samples});
  }
}

}  // namespace runvow
