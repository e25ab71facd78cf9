#include "language/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "language/flow.h"

namespace runvow {
namespace {

uint32_t InternPattern(Plan& plan, const Transition& transition) {
  Pattern pattern{
      .event = transition.event, .arguments = transition.arguments, .span = transition.span};
  for (Argument& argument : pattern.arguments) {
    if (argument.kind == Argument::Kind::kFree) argument = {};
    if (argument.kind == Argument::Kind::kQuantified) pattern.variables |= 1U << argument.slot;
  }
  std::vector<uint32_t>& known = plan.events[pattern.event].patterns;
  for (const uint32_t index : known) {
    if (plan.patterns[index].arguments == pattern.arguments) return index;
  }
  if (plan.patterns.size() == kMaxPatterns) {
    throw Diagnostic{transition.span,
                     fmt::format("a property has at most {} different patterns", kMaxPatterns), ""};
  }
  known.push_back(plan.patterns.size());
  plan.patterns.push_back(std::move(pattern));
  return known.back();
}

bool Evaluates(const Transition& transition) {
  return std::ranges::any_of(transition.branches, [](const Branch& branch) {
    return branch.guard || !branch.actions.empty();
  });
}

void FindPatterns(Plan& plan) {
  const Property& property = plan.property;
  plan.events.resize(property.events.size());
  plan.has_data = !property.variables.empty();
  for (const State& state : property.states) {
    plan.accepting[plan.states.size()] = state.accepts;
    StatePlan& planned = plan.states.emplace_back();
    std::set<uint32_t> events;
    for (const Transition& transition : state.transitions) {
      planned.pattern_of.push_back(InternPattern(plan, transition));
      plan.deterministic &= events.insert(transition.event).second;
      plan.has_data |= Evaluates(transition);
    }
  }
  if (plan.patterns.empty()) throw Diagnostic{property.span, "this property names no event", ""};
}

// Calls `visit` with each transition that a slice can take, and the variables bound by then.
template <typename Visit>
void ForEachTaken(const Plan& plan, const std::vector<StateSet>& reached, const Visit& visit) {
  for (VarMask mask = 0; mask <= plan.all; ++mask) {
    for (size_t state = 0; state < plan.states.size(); ++state) {
      if (!reached[mask][state]) continue;
      const std::vector<Transition>& transitions = plan.property.states[state].transitions;
      for (size_t i = 0; i < transitions.size(); ++i) {
        visit(transitions[i], mask | plan.patterns[plan.states[state].pattern_of[i]].variables);
      }
    }
  }
}

// A slice that lacks a variable stands for every value of it, even those yet to come.
void RefuseUnboundReads(const Plan& plan, const std::vector<StateSet>& reached) {
  ForEachTaken(plan, reached, [&](const Transition& transition, VarMask bound) {
    if (bound == plan.all) return;
    for (const Branch& branch : transition.branches) {
      ForEachExpr(branch, [&](const Expr& expr) {
        if (expr.op != Expr::Op::kQuantified || (bound >> expr.slot & 1) != 0) return;
        throw Diagnostic{expr.span,
                         fmt::format("'{}' may be read here before any event has bound it",
                                     plan.property.quantifiers[expr.slot].name),
                         "keep the event's value in a free variable, and compare where the event "
                         "binds this one"};
      });
    }
  });
}

VarMask LooseVariables(const Plan& plan, const std::vector<StateSet>& reached) {
  if (!plan.universal) return plan.all;
  VarMask loose = 0;
  for (VarMask mask = 0; mask <= plan.all; ++mask) {
    if ((reached[mask] & ~plan.accepting).any()) loose |= plan.all & ~mask;
  }
  ForEachTaken(plan, reached, [&](const Transition& transition, VarMask bound) {
    if (Evaluates(transition)) loose |= plan.all & ~bound;
  });
  return loose;
}

// Stored slices are closed under joins, with each other and with all that one event binds.
void FindMasks(Plan& plan, const std::vector<StateSet>& reached) {
  std::set<VarMask> masks;
  for (VarMask mask = 0; mask <= plan.all; ++mask) {
    if (reached[mask].any()) masks.insert(mask);
  }
  if (plan.universal) {
    ForEachBit(plan.loose, [&](uint32_t variable) { masks.insert(1U << variable); });
  }
  // A union is never less than its parts, so this one pass in order meets all that it adds.
  for (const VarMask mask : masks) {
    for (auto other = masks.begin(); *other < mask; ++other) masks.insert(mask | *other);
    for (const Pattern& pattern : plan.patterns) {
      if (!Within(pattern.variables, mask)) continue;
      for (const uint32_t sibling : plan.events[pattern.event].patterns) {
        masks.insert(mask | plan.patterns[sibling].variables);
      }
    }
  }
  plan.masks.assign(masks.begin(), masks.end());
  std::ranges::stable_sort(plan.masks, std::greater(),
                           [](VarMask mask) { return std::popcount(mask); });
}

// The sets of patterns to which a slice of this mask can be sensitive, in one state.
std::set<PatternMask> Sensitivities(const Plan& plan, const std::vector<StateSet>& reached,
                                    VarMask mask) {
  StateSet possible;
  for (VarMask part = 0; part <= mask; ++part) {
    if (Within(part, mask)) possible |= reached[part];
  }
  std::set<PatternMask> sensitivities;
  for (size_t state = 0; state < plan.states.size(); ++state) {
    if (possible[state]) sensitivities.insert(plan.states[state].sensitive);
  }
  return sensitivities;
}

void PlanLookups(Plan& plan, const std::vector<StateSet>& reached) {
  std::vector<std::set<PatternMask>> lists(plan.root() + 1, {0});
  plan.finds.assign(plan.root() + 1, std::vector<PatternMask>(plan.all + 1));
  bool needs_root = false;
  for (const VarMask mask : plan.masks) {
    const std::set<PatternMask> sensitivities = Sensitivities(plan, reached, mask);
    for (size_t index = 0; index < plan.patterns.size(); ++index) {
      Pattern& pattern = plan.patterns[index];
      if (std::ranges::none_of(sensitivities, [&](PatternMask s) { return s >> index & 1; })) {
        continue;
      }
      const VarMask common = mask & pattern.variables;
      if (common == mask) {
        pattern.lookups.push_back(mask);
      } else {
        const size_t variable = common == 0 ? plan.root() : std::bit_width(common) - 1;
        plan.finds[variable][mask] |= PatternMask{1} << index;
        needs_root |= common == 0;
      }
    }
    for (size_t variable = 0; variable <= plan.root(); ++variable) {
      for (const PatternMask sensitive : sensitivities) {
        lists[variable].insert(sensitive & plan.finds[variable][mask]);
      }
      // A slice that is in several states at once may fit no narrower list.
      if (!plan.deterministic) lists[variable].insert(plan.finds[variable][mask]);
    }
    needs_root |= mask != 0 && std::ranges::any_of(plan.masks, [&](VarMask other) {
                    return other != 0 && (other & mask) == 0;
                  });
  }
  if (!needs_root) lists.pop_back();
  for (uint32_t variable = 0; variable < lists.size(); ++variable) {
    std::vector<PatternMask> sorted(lists[variable].begin(), lists[variable].end());
    std::ranges::stable_sort(sorted, {},
                             [](PatternMask patterns) { return std::popcount(patterns); });
    for (const PatternMask patterns : sorted) {
      ForEachBit(patterns, [&](uint32_t pattern) {
        plan.patterns[pattern].lists.push_back(plan.lists.size());
      });
      plan.lists.push_back({variable, patterns});
    }
  }
}

// The variable that most events bind. In a tie the later one wins, as it tends to have more values.
uint32_t BestPartition(const Plan& plan) {
  uint32_t best = 0;
  ptrdiff_t most = 0;
  for (uint32_t variable = 0; variable < plan.root(); ++variable) {
    const ptrdiff_t events = std::ranges::count_if(plan.events, [&](const EventPlan& event) {
      return std::ranges::all_of(
          event.patterns, [&](uint32_t p) { return plan.patterns[p].variables >> variable & 1; });
    });
    if (events >= most) {
      most = events;
      best = variable;
    }
  }
  return best;
}

void PlanRoutes(Plan& plan) {
  if (plan.all == 0) {
    plan.unpartitioned_reason = "it has no quantified variable";
  } else if (!plan.universal) {
    plan.unpartitioned_reason = "with Exists or Negated the verdict depends on whole domains";
  } else if (plan.loose != 0) {
    plan.unpartitioned_reason =
        fmt::format("a slice can fail before any event has bound '{}'",
                    plan.property.quantifiers[std::countr_zero(plan.loose)].name);
  } else {
    plan.partition = BestPartition(plan);
  }
  for (const Pattern& pattern : plan.patterns) {
    EventPlan& event = plan.events[pattern.event];
    event.broadcast |= plan.partition && (pattern.variables >> *plan.partition & 1) == 0;
    for (uint32_t position = 0; position < pattern.arguments.size(); ++position) {
      const Argument& argument = pattern.arguments[position];
      if (argument.kind != Argument::Kind::kQuantified) continue;
      std::vector<uint32_t>& positions =
          argument.slot == plan.partition ? event.owner_positions : event.shared_positions;
      if (std::ranges::find(positions, position) == positions.end()) positions.push_back(position);
    }
  }
}

std::optional<size_t> KeyedWidth(const Plan& plan) {
  const Property& property = plan.property;
  const auto is_literal = [](const Argument& a) { return a.kind == Argument::Kind::kLiteral; };
  const auto is_keyed = [&](const EventPlan& event) {
    return event.patterns.size() == 1 && event.owner_positions.size() == 1 &&
           std::ranges::none_of(plan.patterns[event.patterns[0]].arguments, is_literal);
  };
  const auto is_scalar = [](const FreeVariable& v) {
    return v.type == FreeVariable::Type::kScalar;
  };
  if (plan.all != 1 || !plan.partition || !plan.deterministic || property.quantifiers[0].where ||
      !std::ranges::all_of(plan.events, is_keyed) ||
      !std::ranges::all_of(property.variables, is_scalar)) {
    return std::nullopt;
  }
  FreeMask kept = 0;
  for (const StatePlan& state : plan.states) kept |= state.live;
  const size_t width = std::popcount(kept);
  return width <= kMaxKeyedWidth ? std::optional(width) : std::nullopt;
}

}  // namespace

Plan MakePlan(std::shared_ptr<const SpecSource> source, Property property) {
  Plan plan{.source = std::move(source), .property = std::move(property)};
  plan.all = (1U << plan.root()) - 1;
  plan.universal = !plan.property.negated &&
                   std::ranges::none_of(plan.property.quantifiers, &Quantifier::exists);
  plan.has_creation = std::ranges::any_of(plan.property.events, &Event::creates);
  FindPatterns(plan);
  FindOutlooks(plan);
  FindLiveVariables(plan, /*keep_all=*/false);
  FindSensitivePatterns(plan);
  std::vector<StateSet> reached = ReachableByMask(plan);
  RefuseUnboundReads(plan, reached);
  plan.loose = LooseVariables(plan, reached);
  if (plan.universal && plan.loose != 0) {
    // A report names the variables of each event that changed anything, even a dead variable.
    FindLiveVariables(plan, /*keep_all=*/true);
    FindSensitivePatterns(plan);
    reached = ReachableByMask(plan);
  }
  for (const StateSet& states : reached) plan.reachable |= states;
  FindMasks(plan, reached);
  PlanLookups(plan, reached);
  PlanRoutes(plan);
  plan.keyed_width = KeyedWidth(plan);
  return plan;
}

}  // namespace runvow
