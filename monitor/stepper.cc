#include "monitor/stepper.h"

#include <fmt/core.h>

#include <algorithm>

namespace runvow {
namespace {

bool Same(const Configuration& a, const Configuration& b) {
  return a.state == b.state && a.scalars == b.scalars &&
         std::ranges::equal(a.collections, b.collections, SameMembers);
}

bool Holds(const Configurations& configurations, const Configuration& wanted) {
  return std::ranges::any_of(configurations,
                             [&](const Configuration& c) { return Same(c, wanted); });
}

// Calls `visit` with each transition of the state whose pattern is among `patterns`.
template <typename Visit>
void ForEachMatching(const Plan& plan, uint32_t state, PatternMask patterns, const Visit& visit) {
  const std::vector<uint32_t>& pattern_of = plan.states[state].pattern_of;
  for (size_t i = 0; i < pattern_of.size(); ++i) {
    if ((patterns >> pattern_of[i] & 1) != 0) visit(plan.property.states[state].transitions[i]);
  }
}

}  // namespace

Stepper::Stepper(const Plan& plan, Interpreter& interpreter)
    : plan_(plan), interpreter_(interpreter), phase_of_state_(plan.states.size(), kUnknown) {
  has_collections_ = std::ranges::any_of(plan.property.variables, [](const FreeVariable& variable) {
    return variable.type != FreeVariable::Type::kScalar;
  });
  Intern(StateSet().set(kInitial));
}

Configurations Stepper::Start() const {
  Configuration start;
  start.scalars.resize(plan_.property.variables.size());
  start.collections.resize(has_collections_ ? start.scalars.size() : 0);
  return {start};
}

PhaseId Stepper::Intern(const StateSet& states) {
  const auto [entry, is_new] = phase_ids_.try_emplace(states, phases_.size());
  if (is_new) {
    Phase phase{.states = states, .accepts = (states & plan_.accepting).any()};
    for (size_t state = 0; state < plan_.states.size(); ++state) {
      if (states[state]) phase.sensitive |= plan_.states[state].sensitive;
    }
    phases_.push_back(phase);
    steps_.resize(phases_.size() * plan_.patterns.size(), kUnknown);
  }
  return entry->second;
}

PhaseId Stepper::Derive(PhaseId from, PatternMask patterns) {
  StateSet next;
  for (uint32_t state = 0; state < plan_.states.size(); ++state) {
    if (!phases_[from].states[state]) continue;
    bool fired = false;
    ForEachMatching(plan_, state, patterns, [&](const Transition& transition) {
      next.set(transition.branches[0].target);
      fired = true;
    });
    if (!fired) next.set(plan_.property.states[state].skips ? state : kFailure);
  }
  return Intern(next);
}

PhaseId Stepper::PhaseOf(const Configurations& configurations) {
  PhaseId& known = phase_of_state_[configurations[0].state];
  if (configurations.size() == 1 && known != kUnknown) return known;
  StateSet states;
  for (const Configuration& configuration : configurations) states.set(configuration.state);
  const PhaseId phase = Intern(states);
  if (configurations.size() == 1) known = phase;
  return phase;
}

const Branch* Stepper::Choose(Configuration& from, const Transition& transition, const Batch& batch,
                              const Value* values) {
  std::ranges::copy(from.scalars, interpreter_.scalars.begin());
  interpreter_.collections = from.collections.data();
  return interpreter_.Choose(transition, batch, values);
}

bool Stepper::Enter(Configuration& configuration, uint32_t target) const {
  bool changed = std::exchange(configuration.state, target) != target;
  const FreeMask live = plan_.states[target].live;
  for (size_t slot = 0; slot < configuration.scalars.size(); ++slot) {
    const bool lives = (live >> slot & 1) != 0;
    const Value value = lives ? interpreter_.scalars[slot] : Value();
    changed |= std::exchange(configuration.scalars[slot], value) != value;
    if (has_collections_ && !lives) configuration.collections[slot] = nullptr;
  }
  return changed;
}

std::optional<bool> Stepper::StepInPlace(Configuration& configuration, PatternMask patterns,
                                         const Batch& batch, const Value* values) {
  size_t firing = 0;
  const Transition* fires = nullptr;
  const Branch* branch = nullptr;
  ForEachMatching(plan_, configuration.state, patterns, [&](const Transition& transition) {
    branch = Choose(configuration, transition, batch, values);
    if (branch == nullptr) return;
    ++firing;
    fires = &transition;
  });
  if (firing > 1) return std::nullopt;
  if (firing == 0) {
    return !plan_.property.states[configuration.state].skips && Enter(configuration, kFailure);
  }
  // A later transition that did not fire has overwritten the registers.
  if (branch == nullptr) branch = Choose(configuration, *fires, batch, values);
  interpreter_.Run(*branch);
  return Enter(configuration, branch->target) || (has_collections_ && !branch->actions.empty());
}

void Stepper::Fork(Configuration& from, PatternMask patterns, const Batch& batch,
                   const Value* values, Configurations& next) {
  const auto keep = [&](Configuration& to) {
    if (!Holds(next, to)) next.push_back(std::move(to));
  };
  bool fired = false;
  ForEachMatching(plan_, from.state, patterns, [&](const Transition& transition) {
    const Branch* branch = Choose(from, transition, batch, values);
    if (branch == nullptr) return;
    fired = true;
    Configuration to = from;
    interpreter_.collections = to.collections.data();
    interpreter_.Run(*branch);
    Enter(to, branch->target);
    keep(to);
  });
  if (fired) return;
  Configuration to = from;
  if (!plan_.property.states[from.state].skips) Enter(to, kFailure);
  keep(to);
}

bool Stepper::Step(Configurations& configurations, PatternMask patterns, const Batch& batch,
                   const Value* values, bool exact) {
  if (configurations.size() == 1 && !(exact && has_collections_)) {
    if (const auto changed = StepInPlace(configurations[0], patterns, batch, values)) {
      return *changed;
    }
  }
  Configurations next;
  for (Configuration& from : configurations) Fork(from, patterns, batch, values, next);
  if (next.size() > kMaxConfigurations) {
    throw EvaluationError{
        plan_.patterns[std::countr_zero(patterns)].span,
        fmt::format("the slice has more than {} configurations", kMaxConfigurations)};
  }
  const bool same =
      next.size() == configurations.size() &&
      std::ranges::all_of(next, [&](const Configuration& c) { return Holds(configurations, c); });
  configurations = std::move(next);
  return !same;
}

}  // namespace runvow
