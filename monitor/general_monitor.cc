// An event is taken in four steps.
//  1. Each pattern that it matches gives a key, and through it the slices that it can change.
//  2. Such a slice that does not bind all of that key is copied under the joined key, if the event
//     changes the copy. A copy is then joined with each slice and each key of the event that agrees
//     with it, changed or not, which keeps the store closed under joins.
//  3. The slices that were there before take the event. Until now they were sources for copies.
//  4. Those that failed are reported, and those that can no longer matter are freed.
#include "monitor/general_monitor.h"

#include <algorithm>
#include <vector>

#include "monitor/domains.h"
#include "monitor/folding.h"
#include "monitor/idle_filter.h"
#include "monitor/judge.h"
#include "monitor/matcher.h"
#include "monitor/quantifiers.h"
#include "monitor/slice_store.h"
#include "monitor/stepper.h"

namespace runvow {
namespace {

using Status = Slice::Status;

constexpr size_t kFootprintPerBurial = 8;  // Spreads the cost of a fold over the deaths before it.

class GeneralMonitor final : public Monitor {
 public:
  GeneralMonitor(const Plan& plan, const MonitorOptions& options)
      : plan_(plan),
        options_(options),
        pool_(plan.has_data),
        interpreter_(plan, pool_),
        stepper_(plan, interpreter_),
        store_(plan),
        domains_(plan, store_, interpreter_),
        judge_(plan, store_, domains_, pool_),
        filter_(plan, store_, pool_),
        matchers_(plan.patterns.begin(), plan.patterns.end()),
        matches_(plan.patterns.size()) {
    if (plan.has_data) store_.configurations(kEmptySlice) = stepper_.Start();
    store_.slice(kEmptySlice).status = options.late ? Status::kUnborn : Status::kRunning;
    if (!options.late && IsDoomed(Stepper::kStart, 0)) judge_.Accuse(kEmptySlice, {});
  }

  void Consume(const Delivery& delivery, std::vector<Breach>& out) override {
    const Batch& batch = delivery.batch;
    batch_ = &batch;
    out_ = &out;
    filter_.Prepare(delivery);
    for (size_t i = filter_.Next(0); i < delivery.events.size(); i = filter_.Next(i + 1)) {
      index_ = delivery.events[i];
      values_ = batch.values.data() + batch.starts[index_];
      now_ = Moment(delivery.first_event + index_, batch.sites[index_]);
      const Symbol symbol = delivery.symbols[batch.sites[index_]];
      if (symbol == kGarbageSymbol) {
        TakeGarbage();
      } else if (FindCandidates(symbol)) {
        TakeEvent(symbol);
      }
    }
    if (!plan_.universal && burials_ > store_.Footprint() / kFootprintPerBurial) {
      FoldDeadObjects(plan_, store_, domains_, stepper_);
      burials_ = 0;
    }
    if (pool_.SweepIsDue()) {
      store_.MarkValues(pool_);
      pool_.Sweep();
    }
  }

  bool Finish(std::vector<Breach>& out) override {
    if (!plan_.universal) {
      std::vector<Key> failing;
      const Truth truth = EvaluateQuantifiers(plan_, store_, domains_, stepper_, failing);
      for (const Key& key : failing) out.push_back({.binding = judge_.Spell(key)});
      if (truth == Truth::kUnknown && !domains_.error().empty()) {
        out.push_back({.error = domains_.error()});
      }
      return truth != Truth::kUnknown;
    }
    for (SliceId id = kEmptySlice; id < store_.end(); ++id) {
      const Slice& slice = store_.slice(id);
      if (slice.status == Status::kRunning && !stepper_.phase(slice.phase).accepts) {
        AccuseOfObligation(id);
      }
      if (slice.status == Status::kAccused) judge_.Hear(id, store_.KeyOf(id), std::nullopt, out);
    }
    return judge_.decided();
  }

  size_t Footprint() const override { return store_.Footprint() + pool_.size(); }

 private:
  struct Match {
    uint32_t pattern = 0;
    Key key;  // Binds kNoObject where the value has no object yet.
  };
  struct Candidate {
    SliceId slice;
    const Match* match;
  };

  std::span<Match> matches() { return {matches_.data(), match_count_}; }
  Value ValueAt(uint32_t position) { return pool_.Import(*batch_, values_[position]); }

  bool Fits(const Matcher& matcher, bool may_be_foreign) {
    for (const auto& [position, literal] : matcher.literals) {
      if (ValueAt(position) != interpreter_.ValueOf(*literal)) return false;
    }
    for (const auto& [position, earlier] : matcher.repeats) {
      if (ValueAt(position) != ValueAt(earlier)) return false;
    }
    return !may_be_foreign ||
           std::ranges::all_of(matcher.binders, [&](const Matcher::Binder& binder) {
             return binder.variable != plan_.partition ||
                    ShardOf(batch_->Fingerprint(values_[binder.position]), options_.shards) ==
                        options_.shard;
           });
  }

  // Step 1. Returns whether there is anything more to do.
  bool FindCandidates(Symbol symbol) {
    const std::vector<uint32_t>& patterns = plan_.events[symbol].patterns;
    match_count_ = 0;
    candidates_.clear();
    for (const uint32_t index : patterns) {
      const Matcher& matcher = matchers_[index];
      if (!Fits(matcher, options_.shards > 1 && patterns.size() > 1)) continue;
      const Pattern& pattern = plan_.patterns[index];
      Match& match = matches_[match_count_++];
      match = {index, {.bound = pattern.variables}};
      for (const auto [position, variable] : matcher.binders) {
        match.key.objects[variable] = store_.Lookup(ValueAt(position));
      }
      for (const VarMask mask : pattern.lookups) {
        const SliceId id = store_.Find(match.key, mask);
        if ((Sensitive(store_.slice(id)) >> index & 1) != 0) candidates_.push_back({id, &match});
      }
      for (const uint32_t list : pattern.lists) {
        const uint32_t variable = plan_.lists[list].variable;
        const ObjectId object = variable == plan_.root() ? kNoObject : match.key.objects[variable];
        store_.ForEachIn(object, list, [&](SliceId id) { candidates_.push_back({id, &match}); });
      }
    }
    return !candidates_.empty() || plan_.loose != 0;
  }

  void TakeEvent(Symbol symbol) {
    creates_ = plan_.property.events[symbol].creates;
    HoldObjects();
    for (const Candidate& candidate : candidates_) {
      const Key key = store_.KeyOf(candidate.slice);
      if (!key.Agrees(candidate.match->key)) continue;
      if (Within(candidate.match->key.bound, key.bound)) {
        Touch(candidate.slice, key);
      } else {
        Visit(key.Joined(candidate.match->key), /*forced=*/false);
      }
    }
    for (const SliceId id : touched_) {
      if (!store_.slice(id).newborn) StepStored(id);
    }
    Conclude();
    for (const Match& match : matches()) {
      ForEachBit(match.key.bound,
                 [&](uint32_t variable) { store_.LetGo(match.key.objects[variable]); });
    }
  }

  void HoldObjects() {
    for (Match& match : matches()) {
      for (const auto [position, variable] : matchers_[match.pattern].binders) {
        ObjectId& object = match.key.objects[variable];
        if (object == kNoObject) object = store_.Intern(ValueAt(position));
        store_.Hold(object);
        if ((plan_.loose >> variable & 1) != 0 && domains_.Enter(variable, object) &&
            plan_.universal) {
          newcomers_.emplace_back(variable, object);
        }
      }
    }
  }

  // Step 2.
  void Visit(const Key& key, bool forced) {
    if (const SliceId id = store_.Find(key, key.bound); id != kNoSlice) return Touch(id, key);
    if (domains_.Allows(key) == Truth::kFalse) return;
    const SliceId source = store_.Largest(key);
    Slice slice = store_.slice(source);
    Configurations configurations;
    if (plan_.has_data) configurations = store_.configurations(source);
    std::optional<Judge::Evidence> failure;
    if (!Step(key, slice, configurations, /*exact=*/true, failure) && !forced) return;
    slice.touched = slice.newborn = true;
    slice.bound = key.bound;
    const SliceId id = store_.Add(key, slice, Sensitive(slice));
    if (plan_.has_data) store_.configurations(id) = std::move(configurations);
    touched_.push_back(id);
    if (failure) {
      judge_.Accuse(id, *std::move(failure));
    } else if (slice.status == Status::kAccused) {
      judge_.Inherit(id, source);
    }
    JoinWithSlices(key);
    JoinWithMatches(key);
  }

  void Touch(SliceId id, const Key& key) {
    Slice& slice = store_.slice(id);
    if (slice.touched || !slice.is_moving() || match_count_ == 0) return;
    slice.touched = true;
    touched_.push_back(id);
    JoinWithMatches(key);
  }

  void JoinWithMatches(const Key& key) {
    for (const Match& match : matches()) {
      if (!Within(match.key.bound, key.bound) && key.Agrees(match.key)) {
        Visit(key.Joined(match.key), /*forced=*/true);
      }
    }
  }

  void JoinWithSlices(const Key& key) {
    for (const VarMask mask : plan_.masks) {
      if (Within(mask, key.bound) || Within(key.bound, mask)) continue;
      const VarMask common = mask & key.bound;
      const uint32_t variable = common == 0 ? plan_.root() : std::bit_width(common) - 1;
      std::vector<SliceId> others;
      store_.ForEachHolding(common == 0 ? kNoObject : key.objects[variable], variable,
                            [&](SliceId id) {
                              if (store_.slice(id).bound == mask) others.push_back(id);
                            });
      for (const SliceId id : others) {
        const Key other = store_.KeyOf(id);
        if (key.Agrees(other)) Visit(key.Joined(other), /*forced=*/true);
      }
    }
  }

  // Step 3.
  void StepStored(SliceId id) {
    Slice& slice = store_.slice(id);
    const PatternMask before = Sensitive(slice);
    std::optional<Judge::Evidence> failure;
    Step(store_.KeyOf(id), slice, plan_.has_data ? store_.configurations(id) : no_configurations_,
         /*exact=*/slice.has != slice.bound, failure);
    if (failure) judge_.Accuse(id, *std::move(failure));
    if (Sensitive(slice) != before) store_.Relist(id, Sensitive(slice));
  }

  // Gives the event to one slice, and returns whether that changed it.
  bool Step(const Key& key, Slice& slice, Configurations& configurations, bool exact,
            std::optional<Judge::Evidence>& failure) {
    PatternMask patterns = 0;
    VarMask variables = 0;
    for (const Match& match : matches()) {
      if (!Within(match.key.bound, key.bound) || !key.Agrees(match.key)) continue;
      patterns |= PatternMask{1} << match.pattern;
      variables |= match.key.bound;
    }
    const bool born = slice.status == Status::kUnborn && creates_;
    if (patterns == 0 || (slice.status != Status::kRunning && !born)) return false;
    const PhaseId from = slice.phase;
    const bool changed = plan_.has_data
                             ? StepWithData(key, slice, configurations, patterns, exact, failure)
                             : (slice.phase = stepper_.Step(from, patterns)) != from;
    if (!changed && !born) return false;
    slice.has |= variables;
    slice.status = Status::kRunning;
    if (!failure && IsDoomed(slice.phase, slice.dead)) failure.emplace();
    if (failure) {
      failure->variables = interpreter_.Spell(variables_before_, scalars_before_.data());
      slice.status = Status::kAccused;
      return true;
    }
    slice.trail.moments[from == Stepper::kStart ? Trail::kOrigin : Trail::kLatest] = now_;
    if (stepper_.phase(from).accepts) slice.opened_at = now_.site();
    if (IsHarmless(slice)) slice.status = Status::kSettled;
    return true;
  }

  bool StepWithData(const Key& key, Slice& slice, Configurations& configurations,
                    PatternMask patterns, bool exact, std::optional<Judge::Evidence>& failure) {
    variables_before_ = ShownVariables(configurations);
    std::ranges::copy(configurations[0].scalars, scalars_before_.begin());
    domains_.Load(key);
    try {
      if (!stepper_.Step(configurations, patterns, *batch_, values_, exact)) return false;
      slice.phase = stepper_.PhaseOf(configurations);
    } catch (const EvaluationError& error) {
      failure = {.error = interpreter_.Explain(error)};
    }
    return true;
  }

  // Step 4.
  void Conclude() {
    for (const SliceId id : touched_) store_.slice(id).touched = store_.slice(id).newborn = false;
    for (const SliceId id : touched_) {
      if (store_.slice(id).status == Status::kAccused) {
        judge_.Hear(id, store_.KeyOf(id), index_, *out_);
      }
    }
    for (const auto& [variable, object] : newcomers_) {
      for (const SliceId id : judge_.WaitingFor(variable)) {
        Key key = store_.KeyOf(id);
        key.Bind(variable, object);
        judge_.Hear(id, key, index_, *out_);
        touched_.push_back(id);
      }
    }
    for (size_t i = 0; plan_.universal && i < touched_.size(); ++i) Free(touched_[i]);
    touched_.clear();
    newcomers_.clear();
  }

  void TakeGarbage() {
    const ObjectId object = store_.Lookup(pool_.ImportGarbage(*batch_, values_[0]));
    if (object == kNoObject) return;
    store_.Hold(object);
    if (plan_.universal) SetApart(object);
    store_.Kill(object);
    ++burials_;
    for (uint32_t variable = 0; variable < plan_.root(); ++variable) {
      store_.ForEachHolding(object, variable, [&](SliceId id) {
        Slice& slice = store_.slice(id);
        slice.dead |= 1U << variable;
        if (!std::exchange(slice.touched, true)) touched_.push_back(id);
      });
    }
    for (const SliceId id : touched_) {
      Slice& slice = store_.slice(id);
      if (slice.is_moving() && plan_.universal) {
        slice.has |= slice.dead;
        if (slice.status == Status::kUnborn || IsHarmless(slice)) {
          slice.status = Status::kSettled;
        } else if (IsDoomed(slice.phase, slice.dead)) {
          AccuseOfObligation(id);
        }
      }
      store_.Relist(id, Sensitive(slice));
    }
    Conclude();
    store_.LetGo(object);
  }

  // Gives a dying object slices of its own wherever one that lacks it stood for it and could fail.
  void SetApart(ObjectId object) {
    match_count_ = 0;
    ForEachBit(store_.object(object).domains, [&](uint32_t variable) {
      Key key;
      key.Bind(variable, object);
      Visit(key, /*forced=*/true);
    });
    domains_.Leave(object, plan_.all);
  }

  void Free(SliceId id) {
    const Slice& slice = store_.slice(id);
    if (slice.status != Status::kSettled || slice.dead == 0) return;
    const Key key = store_.KeyOf(id);
    // While smaller slices hold all of its dead objects, joins could make it anew from those.
    VarMask held = 0;
    for (const VarMask mask : plan_.masks) {
      const bool smaller = mask != key.bound && Within(mask, key.bound);
      if (smaller && (mask & slice.dead) != 0 && store_.Find(key, mask) != kNoSlice) held |= mask;
    }
    if (Within(slice.dead, held)) return;
    if (key.bound != plan_.all) {
      const uint32_t variable = std::countr_zero(slice.dead);
      store_.ForEachHolding(key.objects[variable], variable, [&](SliceId larger) {
        if (store_.slice(larger).bound != key.bound) touched_.push_back(larger);
      });
    }
    store_.Remove(id);
  }

  void AccuseOfObligation(SliceId id) {
    Judge::Evidence evidence{.opened_at = store_.slice(id).opened_at};
    if (plan_.has_data) {
      const Configurations& configurations = store_.configurations(id);
      evidence.variables =
          interpreter_.Spell(ShownVariables(configurations), configurations[0].scalars.data());
    }
    judge_.Accuse(id, std::move(evidence));
  }

  FreeMask ShownVariables(const Configurations& configurations) const {
    return configurations.size() == 1 ? plan_.states[configurations[0].state].live : 0;
  }

  PatternMask Sensitive(const Slice& slice) const {
    return slice.is_moving()
               ? stepper_.phase(slice.phase).sensitive & plan_.outlooks[slice.dead].usable
               : 0;
  }
  bool IsDoomed(PhaseId phase, VarMask dead) const {
    return plan_.universal &&
           (stepper_.phase(phase).states & plan_.outlooks[dead].can_accept).none();
  }
  bool IsHarmless(const Slice& slice) const {
    return slice.dead != 0 && plan_.universal &&
           (stepper_.phase(slice.phase).states & plan_.outlooks[slice.dead].can_reject).none();
  }

  const Plan& plan_;
  const MonitorOptions options_;
  ValuePool pool_;
  Interpreter interpreter_;
  Stepper stepper_;
  SliceStore store_;
  Domains domains_;
  Judge judge_;
  IdleFilter filter_;
  const std::vector<Matcher> matchers_;  // By pattern.

  size_t burials_ = 0;  // Since the last fold.

  // The event under way.
  const Batch* batch_ = nullptr;
  std::vector<Breach>* out_ = nullptr;
  uint32_t index_ = 0;
  const Value* values_ = nullptr;
  Moment now_;
  bool creates_ = false;
  std::vector<Match> matches_;
  size_t match_count_ = 0;
  std::vector<Candidate> candidates_;
  std::vector<SliceId> touched_;
  std::vector<std::pair<uint32_t, ObjectId>> newcomers_;  // To the domain of a variable.
  FreeMask variables_before_ = 0;
  std::array<Value, kMaxFreeVariables> scalars_before_;
  Configurations no_configurations_;
};

}  // namespace

std::unique_ptr<Monitor> MakeGeneralMonitor(const Plan& plan, const MonitorOptions& options) {
  return std::make_unique<GeneralMonitor>(plan, options);
}

}  // namespace runvow
