#include "monitor/folding.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "monitor/quantifiers.h"

namespace runvow {
namespace {

// An object's slices without the object, each with how it ends. Sorted.
using Signature = std::vector<std::pair<decltype(Key::objects), Truth>>;

// Nothing if an event can still change one of them.
std::optional<Signature> SignatureOf(const Plan& plan, SliceStore& store, const Stepper& stepper,
                                     uint32_t variable, ObjectId object) {
  Signature signature;
  bool is_final = true;
  store.ForEachHolding(object, variable, [&](SliceId id) {
    const Slice& slice = store.slice(id);
    is_final &= !slice.is_moving() ||
                (stepper.phase(slice.phase).sensitive & plan.outlooks[slice.dead].usable) == 0;
    signature.emplace_back(store.KeyOf(id).Restricted(~(1U << variable)).objects,
                           Acceptance(slice, stepper));
  });
  std::ranges::sort(signature);
  return is_final ? std::optional(std::move(signature)) : std::nullopt;
}

void Drop(SliceStore& store, Domains& domains, uint32_t variable, ObjectId object) {
  std::vector<SliceId> slices;
  store.ForEachHolding(object, variable, [&](SliceId id) { slices.push_back(id); });
  for (const SliceId id : slices) store.Remove(id);
  domains.Leave(object, 1U << variable);
}

}  // namespace

void FoldDeadObjects(const Plan& plan, SliceStore& store, Domains& domains,
                     const Stepper& stepper) {
  if (domains.is_restricted()) return;
  // A value of an outer Forall for which the rest holds, whatever is to come, adds nothing.
  for (const ObjectId object : DeadAndSatisfied(plan, store, domains, stepper)) {
    Drop(store, domains, 0, object);
  }

  // Nor does a value that fares just as another does, unless a report would name it.
  for (uint32_t variable = plan.root(); variable-- > LeadingForalls(plan);) {
    absl::flat_hash_set<Signature> seen;
    std::vector<ObjectId> twins;
    for (const ObjectId object : domains.of(variable)) {
      if (!store.object(object).dead) continue;
      std::optional<Signature> signature = SignatureOf(plan, store, stepper, variable, object);
      if (signature && !seen.insert(*std::move(signature)).second) twins.push_back(object);
    }
    for (const ObjectId object : twins) Drop(store, domains, variable, object);
  }
}

}  // namespace runvow
