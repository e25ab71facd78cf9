// Bindings are not enumerated. Given the outer variables, the values of the next one that no
// agreeing slice binds all fare alike, so one of them is tried for all, unless a Where reads it.
// With the keys sorted, the agreeing slices are a few runs, each in order of that next variable.
#include "monitor/quantifiers.h"

#include <algorithm>
#include <span>

#include "absl/container/inlined_vector.h"

namespace runvow {
namespace {

using Run = std::span<const Key>;
using Runs = absl::InlinedVector<Run, 8>;

// Moves to `out` the keys at the front of each run that bind `variable` to `object`.
void TakeFronts(Runs& runs, uint32_t variable, ObjectId object, Runs& out) {
  for (Run& run : runs) {
    const size_t count = std::ranges::partition_point(
                             run, [&](const Key& key) { return key.objects[variable] == object; }) -
                         run.begin();
    if (count > 0) out.push_back(run.first(count));
    run = run.subspan(count);
  }
}

ObjectId LeastFront(const Runs& runs, uint32_t variable) {
  ObjectId least = kNoObject;
  for (const Run& run : runs) {
    if (!run.empty() && (least == kNoObject || run[0].objects[variable] < least)) {
      least = run[0].objects[variable];
    }
  }
  return least;
}

class Evaluation {
 public:
  // Without `failing`, kTrue means that it holds for good.
  Evaluation(const Plan& plan, SliceStore& store, Domains& domains, const Stepper& stepper,
             std::vector<Key>* failing)
      : plan_(plan),
        quantifiers_(plan.property.quantifiers),
        store_(store),
        domains_(domains),
        stepper_(stepper),
        failing_(failing),
        leading_(failing == nullptr ? 0 : LeadingForalls(plan)) {}

  // `certain` says that every Where so far is true, not merely unknown.
  Truth Evaluate(uint32_t variable, const Key& outer, Runs runs, bool certain) {
    if (variable == quantifiers_.size()) return Judge(outer);
    const bool exists = quantifiers_[variable].exists;
    Truth result = exists ? Truth::kFalse : Truth::kTrue;
    const auto settled = [&] {
      return variable >= leading_ && result == (exists ? Truth::kTrue : Truth::kFalse);
    };
    const auto fold = [&](ObjectId object, const Runs& agreeing) {
      const Truth truth = Try(variable, object, outer, agreeing, certain);
      result = exists ? std::max(result, truth) : std::min(result, truth);
      return truth;
    };

    Runs unbound;
    TakeFronts(runs, variable, kNoObject, unbound);
    // A value that is yet to come is in no slice.
    if (failing_ == nullptr && !exists) result = Evaluate(variable + 1, outer, unbound, certain);
    std::vector<ObjectId> tried;
    for (ObjectId object = LeastFront(runs, variable); object != kNoObject && !settled();
         object = LeastFront(runs, variable)) {
      Runs agreeing = unbound;
      TakeFronts(runs, variable, object, agreeing);
      fold(object, agreeing);
      tried.push_back(object);
    }
    const bool alike = (domains_.mentioned() >> variable & 1) == 0;
    for (const ObjectId object : domains_.of(variable)) {
      if (settled()) break;
      if (std::ranges::binary_search(tried, object)) continue;
      const bool must_be_named = fold(object, unbound) == Truth::kFalse && variable < leading_;
      if (alike && !must_be_named) break;
    }
    return result;
  }

 private:
  Truth Judge(const Key& key) {
    const Slice& slice = store_.slice(store_.Largest(key));
    VarMask dead = 0;
    ForEachBit(failing_ == nullptr ? key.bound : 0, [&](uint32_t variable) {
      dead |= store_.object(key.objects[variable]).dead ? 1U << variable : 0;
    });
    const bool may_reject =
        failing_ == nullptr &&
        (stepper_.phase(slice.phase).states & plan_.outlooks[dead].can_reject).any();
    return may_reject ? Truth::kFalse : Acceptance(slice, stepper_);
  }

  Truth Try(uint32_t variable, ObjectId object, Key key, const Runs& agreeing, bool certain) {
    const bool exists = quantifiers_[variable].exists;
    key.Bind(variable, object);
    const Truth where = domains_.Where(variable, key);
    if (where == Truth::kFalse) return exists ? Truth::kFalse : Truth::kTrue;
    certain = certain && where == Truth::kTrue;
    const Truth inner = Evaluate(variable + 1, key, agreeing, certain);
    if (variable + 1 == leading_ && certain && inner == Truth::kFalse) failing_->push_back(key);
    if (where == Truth::kTrue) return inner;
    return exists ? std::min(inner, Truth::kUnknown) : std::max(inner, Truth::kUnknown);
  }

  const Plan& plan_;
  const std::vector<Quantifier>& quantifiers_;
  SliceStore& store_;
  Domains& domains_;
  const Stepper& stepper_;
  std::vector<Key>* const failing_;
  const uint32_t leading_;
};

Column<Key> SortedKeys(SliceStore& store) {
  Column<Key> keys;
  for (SliceId id = kEmptySlice; id < store.end(); ++id) {
    if (store.slice(id).status != Slice::Status::kFree) keys.push_back(store.KeyOf(id));
  }
  std::ranges::sort(keys, {}, &Key::objects);
  return keys;
}

}  // namespace

uint32_t LeadingForalls(const Plan& plan) {
  const std::vector<Quantifier>& quantifiers = plan.property.quantifiers;
  return plan.property.negated
             ? 0
             : std::ranges::find(quantifiers, true, &Quantifier::exists) - quantifiers.begin();
}

Truth Acceptance(const Slice& slice, const Stepper& stepper) {
  if (slice.status != Slice::Status::kRunning) return Truth::kUnknown;
  return stepper.phase(slice.phase).accepts ? Truth::kTrue : Truth::kFalse;
}

std::vector<ObjectId> DeadAndSatisfied(const Plan& plan, SliceStore& store, Domains& domains,
                                       const Stepper& stepper) {
  std::vector<ObjectId> satisfied;
  // With data, a later event could still raise an evaluation error in such a slice.
  if (plan.all == 0 || plan.property.quantifiers[0].exists ||
      (plan.has_data && plan.outlooks[1].usable != 0)) {
    return satisfied;
  }
  const Column<Key> keys = SortedKeys(store);
  const auto holding = [&](ObjectId object) {
    const auto first = [](const Key& key) { return key.objects[0]; };
    return Run(std::ranges::lower_bound(keys, object, {}, first),
               std::ranges::upper_bound(keys, object, {}, first));
  };
  Evaluation evaluation(plan, store, domains, stepper, nullptr);
  for (const ObjectId object : domains.of(0)) {
    Key key;
    key.Bind(0, object);
    if (store.object(object).dead &&
        evaluation.Evaluate(1, key, {holding(kNoObject), holding(object)}, true) == Truth::kTrue) {
      satisfied.push_back(object);
    }
  }
  return satisfied;
}

Truth EvaluateQuantifiers(const Plan& plan, SliceStore& store, Domains& domains,
                          const Stepper& stepper, std::vector<Key>& failing) {
  const Column<Key> keys = SortedKeys(store);
  Truth truth =
      Evaluation(plan, store, domains, stepper, &failing).Evaluate(0, {}, {Run(keys)}, true);
  if (plan.property.negated && truth != Truth::kUnknown) {
    truth = truth == Truth::kTrue ? Truth::kFalse : Truth::kTrue;
  }
  if (truth == Truth::kFalse && LeadingForalls(plan) == 0) failing.emplace_back();
  return truth;
}

}  // namespace runvow
