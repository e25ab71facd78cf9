#include "language/warnings.h"

#include <fmt/core.h>

#include <algorithm>

#include "language/flow.h"

namespace runvow {
namespace {

void WarnOfUnsetVariables(const Property& property, std::vector<Diagnostic>& out) {
  FreeMask set = 0;
  for (const State& state : property.states) {
    for (const Transition& transition : state.transitions) {
      set |= BoundBy(transition);
      for (const Branch& branch : transition.branches) {
        for (const Action& action : branch.actions) set |= 1U << action.variable;
      }
    }
  }
  std::vector<std::string> names;
  ForEachBit(set, [&](uint32_t slot) { names.push_back(property.variables[slot].name); });
  for (const Quantifier& quantifier : property.quantifiers) names.push_back(quantifier.name);
  for (size_t slot = 0; slot < property.variables.size(); ++slot) {
    const FreeVariable& variable = property.variables[slot];
    if ((set >> slot & 1) != 0) continue;
    out.push_back({variable.span, fmt::format("nothing sets '{}'", variable.name),
                   DidYouMean(variable.name, names, "text goes in double quotes")});
  }
}

// A slice goes on in every transition that fires, and accepts if any of them does.
void WarnOfOutvotedFailures(const Plan& plan, size_t state, std::vector<Diagnostic>& out) {
  const std::vector<Transition>& transitions = plan.property.states[state].transitions;
  const std::vector<uint32_t>& patterns = plan.states[state].pattern_of;
  const auto fails = [](const Branch& branch) { return branch.target == kFailure; };
  for (size_t i = 0; i < transitions.size(); ++i) {
    bool outvoted = false;
    for (size_t j = 0; j < transitions.size(); ++j) {
      const std::vector<Branch>& rival = transitions[j].branches;
      outvoted |=
          patterns[i] == patterns[j] && !rival.back().guard && std::ranges::none_of(rival, fails);
    }
    if (!outvoted || std::ranges::none_of(transitions[i].branches, fails)) continue;
    out.push_back({transitions[i].span,
                   "this failure never counts, as another transition fires along with it",
                   "make the two one transition, with 'else'"});
  }
}

// With a misspelt variable, an event is in every slice.
void WarnOfUnreadVariables(const Plan& plan, std::vector<Diagnostic>& out) {
  const Property& property = plan.property;
  FreeMask read = 0;
  FreeMask alone = 0;  // Bound by a pattern that has no quantified variable.
  for (size_t state = 0; state < property.states.size(); ++state) {
    for (size_t i = 0; const Transition& transition : property.states[state].transitions) {
      if (plan.patterns[plan.states[state].pattern_of[i++]].variables == 0) {
        alone |= BoundBy(transition);
      }
      for (const Branch& branch : transition.branches) {
        ForEachExpr(branch, [&](const Expr& expr) {
          read |= expr.op == Expr::Op::kFree ? 1U << expr.slot : 0;
        });
      }
    }
  }
  ForEachBit(plan.all == 0 ? 0 : alone & ~read, [&](uint32_t slot) {
    const FreeVariable& variable = property.variables[slot];
    out.push_back(
        {variable.span,
         fmt::format("'{}' is not quantified, so this event is in every slice", variable.name),
         "write _ if that is what you mean"});
  });
}

}  // namespace

std::vector<Diagnostic> Warnings(const Plan& plan) {
  std::vector<Diagnostic> warnings;
  const Property& property = plan.property;
  for (size_t state = kInitial; state < property.states.size(); ++state) {
    WarnOfOutvotedFailures(plan, state, warnings);
    if (plan.reachable[state]) continue;
    warnings.push_back(
        {property.states[state].span,
         fmt::format("the state '{}' cannot be reached", property.states[state].name), ""});
  }
  if (plan.universal && (plan.reachable & ~plan.accepting).none()) {
    warnings.push_back({property.span, fmt::format("'{}' cannot fail", property.name),
                        "add a transition to Failure, or a state that does not accept"});
  }
  if (!property.negated && (plan.reachable & plan.accepting).none()) {
    warnings.push_back({property.span, fmt::format("no slice of '{}' can accept", property.name),
                        "write 'accept' before each state in which a slice may end"});
  }
  WarnOfUnreadVariables(plan, warnings);
  VarMask bound = 0;
  for (const Pattern& pattern : plan.patterns) bound |= pattern.variables;
  ForEachBit(plan.all & ~bound, [&](uint32_t variable) {
    const Quantifier& quantifier = property.quantifiers[variable];
    warnings.push_back({quantifier.span, fmt::format("no pattern binds '{}'", quantifier.name),
                        "its domain stays empty, so no slice is checked"});
  });
  WarnOfUnsetVariables(property, warnings);
  return warnings;
}

}  // namespace runvow
