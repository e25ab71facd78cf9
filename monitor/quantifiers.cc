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
    if (!run.empty() && (least == kNoObject || run[0].objects[variable] < least))
      least = run[0].objects[variable];
  }
  return least;
}

class Evaluation {
 public:
  Evaluation(const Plan& plan, SliceStore& store, Domains& domains, const Stepper& stepper,
             std::vector<Key>& failing)
      : quantifiers_(plan.property.quantifiers),
        store_(store),
        domains_(domains),
        stepper_(stepper),
        failing_(failing) {
    while (!plan.property.negated && !quantifiers_[leading_].exists) ++leading_;
  }

  uint32_t leading() const { return leading_; }

  // `certain` says that every Where so far is true, not merely unknown.
  Truth Evaluate(uint32_t variable, const Key& outer, Runs runs, bool certain) {
    if (variable == quantifiers_.size()) {
      const Slice& slice = store_.slice(store_.Largest(outer));
      if (slice.status != Slice::Status::kRunning) return Truth::kUnknown;
      return stepper_.phase(slice.phase).accepts ? Truth::kTrue : Truth::kFalse;
    }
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
  Truth Try(uint32_t variable, ObjectId object, Key key, const Runs& agreeing, bool certain) {
    const bool exists = quantifiers_[variable].exists;
    key.Bind(variable, object);
    const Truth where = domains_.Where(variable, key);
    if (where == Truth::kFalse) return exists ? Truth::kFalse : Truth::kTrue;
    certain = certain && where == Truth::kTrue;
    const Truth inner = Evaluate(variable + 1, key, agreeing, certain);
    if (variable + 1 == leading_ && certain && inner == Truth::kFalse) failing_.push_back(key);
    if (where == Truth::kTrue) return inner;
    return exists ? std::min(inner, Truth::kUnknown) : std::max(inner, Truth::kUnknown);
  }

  const std::vector<Quantifier>& quantifiers_;
  SliceStore& store_;
  Domains& domains_;
  const Stepper& stepper_;
  std::vector<Key>& failing_;
  uint32_t leading_ = 0;
};

}  // namespace

Truth EvaluateQuantifiers(const Plan& plan, SliceStore& store, Domains& domains,
                          const Stepper& stepper, std::vector<Key>& failing) {
  Column<Key> keys;
  for (SliceId id = kEmptySlice; id < store.end(); ++id) {
    if (store.slice(id).status != Slice::Status::kFree) keys.push_back(store.KeyOf(id));
  }
  std::ranges::sort(keys, {}, &Key::objects);
  Evaluation evaluation(plan, store, domains, stepper, failing);
  Truth truth = evaluation.Evaluate(0, {}, {Run(keys)}, true);
  if (plan.property.negated && truth != Truth::kUnknown)
    truth = truth == Truth::kTrue ? Truth::kFalse : Truth::kTrue;
  if (truth == Truth::kFalse && evaluation.leading() == 0) failing.emplace_back();
  return truth;
}

}  // namespace runvow
