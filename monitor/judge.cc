#include "monitor/judge.h"

#include <algorithm>

namespace runvow {

void Judge::Accuse(SliceId id, Evidence evidence) {
  store_.slice(id).status = Slice::Status::kAccused;
  waiting_[id] = std::move(evidence);
}

Truth Judge::FindWitness(SliceId id, const Key& partial) {
  const Truth allowed = domains_.Allows(partial);
  if (allowed == Truth::kFalse || store_.Largest(partial) != id) return Truth::kFalse;
  if (partial.bound == plan_.all) return allowed;
  const uint32_t variable = std::countr_one(partial.bound);
  for (const ObjectId object : domains_.of(variable)) {
    Key key = partial;
    key.Bind(variable, object);
    if (const Truth truth = FindWitness(id, key); truth != Truth::kFalse) return truth;
  }
  return Truth::kFalse;
}

void Judge::Hear(SliceId id, const Key& partial, std::optional<uint32_t> index,
                 std::vector<Breach>& out) {
  // Without `universal`, only errors come here, and they need no witness.
  const Truth witness = plan_.universal ? FindWitness(id, partial) : Truth::kTrue;
  Slice& slice = store_.slice(id);
  if (witness == Truth::kFalse && slice.bound != plan_.all) return;
  Evidence evidence = std::move(waiting_.extract(id).mapped());
  slice.status = Slice::Status::kSettled;
  if (witness == Truth::kFalse) return;
  if (witness == Truth::kUnknown) evidence.error = domains_.error();
  decided_ = decided_ && evidence.error.empty();
  const Key named = store_.KeyOf(id).Restricted(slice.has);
  if (named.bound != plan_.all) {
    if (!reported_.emplace(named, !evidence.error.empty()).second) return;
    ForEachBit(named.bound, [&](uint32_t variable) { store_.Hold(named.objects[variable]); });
  }
  out.push_back({.index = index,
                 .error = std::move(evidence.error),
                 .binding = Spell(named),
                 .variables = std::move(evidence.variables),
                 .trail = slice.trail,
                 .opened_at = evidence.opened_at});
}

std::vector<SliceId> Judge::WaitingFor(uint32_t variable) const {
  std::vector<SliceId> ids;
  for (const auto& [id, evidence] : waiting_) {
    if ((store_.slice(id).bound >> variable & 1) == 0) ids.push_back(id);
  }
  std::ranges::sort(ids);
  return ids;
}

Binding Judge::Spell(const Key& key) const {
  Binding binding;
  ForEachBit(key.bound, [&](uint32_t variable) {
    binding.emplace_back(plan_.property.quantifiers[variable].name,
                         pool_.Spell(store_.object(key.objects[variable]).value));
  });
  return binding;
}

}  // namespace runvow
