#include "language/flow.h"

#include <algorithm>
#include <utility>

namespace runvow {
namespace {

FreeMask Reads(const Expr& expr) {
  FreeMask reads = 0;
  ForEachExpr(expr, [&](const Expr& part) {
    if (part.op == Expr::Op::kFree || part.op == Expr::Op::kCollection) reads |= 1U << part.slot;
  });
  return reads;
}

FreeMask LiveBefore(const Branch& branch, FreeMask live) {
  for (size_t i = branch.actions.size(); i-- > 0;) {
    const Action& action = branch.actions[i];
    const FreeMask variable = 1U << action.variable;
    const bool replaces = action.op == Action::Op::kAssign && !action.key;
    live = replaces ? live & ~variable : live | variable;
    if (action.key) live |= Reads(*action.key);
    if (action.operand) live |= Reads(*action.operand);
  }
  return branch.guard ? live | Reads(*branch.guard) : live;
}

// Calls `visit` with each state that `pattern` can lead to from `from`.
template <typename Visit>
void ForEachTarget(const Plan& plan, uint32_t from, uint32_t pattern, const Visit& visit) {
  const State& state = plan.property.states[from];
  bool surely_fires = false;
  for (size_t i = 0; i < state.transitions.size(); ++i) {
    if (plan.states[from].pattern_of[i] != pattern) continue;
    for (const Branch& branch : state.transitions[i].branches) {
      visit(branch.target);
      surely_fires |= !branch.guard;
    }
  }
  if (!surely_fires) visit(state.skips ? from : kFailure);
}

// Grows `goal` by the states from which the edges lead into it.
StateSet Backwards(StateSet goal, const std::vector<StateSet>& edges) {
  for (StateSet before; before != goal;) {
    before = goal;
    for (size_t state = 0; state < edges.size(); ++state) {
      if ((edges[state] & goal).any()) goal.set(state);
    }
  }
  return goal;
}

}  // namespace

FreeMask BoundBy(const Transition& transition) {
  FreeMask bound = 0;
  for (const Argument& argument : transition.arguments) {
    if (argument.kind == Argument::Kind::kFree) bound |= 1U << argument.slot;
  }
  return bound;
}

void FindLiveVariables(Plan& plan, bool keep_all) {
  const std::vector<State>& states = plan.property.states;
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t index = states.size(); index-- > kInitial;) {
      FreeMask live = keep_all ? (uint64_t{1} << plan.property.variables.size()) - 1 : 0;
      for (const Transition& transition : states[index].transitions) {
        for (const Branch& branch : transition.branches) {
          live |= LiveBefore(branch, plan.states[branch.target].live) & ~BoundBy(transition);
        }
      }
      grew |= std::exchange(plan.states[index].live, live) != live;
    }
  }
}

void FindSensitivePatterns(Plan& plan) {
  for (uint32_t index = kInitial; index < plan.states.size(); ++index) {
    const State& state = plan.property.states[index];
    StatePlan& planned = plan.states[index];
    PatternMask loops = 0;
    PatternMask moves = 0;
    for (size_t i = 0; i < state.transitions.size(); ++i) {
      const Branch& first = state.transitions[i].branches.front();
      const bool only_loops = first.target == index && !first.guard && first.actions.empty() &&
                              (BoundBy(state.transitions[i]) & planned.live) == 0;
      (only_loops ? loops : moves) |= PatternMask{1} << planned.pattern_of[i];
    }
    planned.sensitive = state.skips ? moves : moves | ~loops;
    for (size_t pattern = 0; index == kInitial && pattern < plan.patterns.size(); ++pattern) {
      if (plan.property.events[plan.patterns[pattern].event].creates) {
        planned.sensitive |= PatternMask{1} << pattern;
      }
    }
  }
}

void FindOutlooks(Plan& plan) {
  StateSet rejecting;
  for (size_t state = 0; state < plan.states.size(); ++state) {
    rejecting[state] = !plan.accepting[state];
  }
  for (VarMask dead = 0; dead <= plan.all; ++dead) {
    Outlook outlook;
    for (size_t pattern = 0; pattern < plan.patterns.size(); ++pattern) {
      if ((plan.patterns[pattern].variables & dead) == 0) {
        outlook.usable |= PatternMask{1} << pattern;
      }
    }
    std::vector<StateSet> edges(plan.states.size());
    for (size_t from = kInitial; from < plan.states.size(); ++from) {
      const State& state = plan.property.states[from];
      edges[from][kFailure] = !state.skips && outlook.usable != 0;
      for (size_t i = 0; i < state.transitions.size(); ++i) {
        if ((outlook.usable >> plan.states[from].pattern_of[i] & 1) == 0) continue;
        for (const Branch& branch : state.transitions[i].branches) edges[from].set(branch.target);
      }
    }
    outlook.can_accept = Backwards(plan.accepting, edges);
    outlook.can_reject = Backwards(rejecting, edges);
    plan.outlooks.push_back(outlook);
  }
}

std::vector<StateSet> ReachableByMask(const Plan& plan) {
  std::vector<StateSet> reached(plan.all + 1);
  std::vector<std::pair<VarMask, uint32_t>> work = {{0, kInitial}};
  reached[0].set(kInitial);
  while (!work.empty()) {
    const VarMask mask = work.back().first;
    const uint32_t state = work.back().second;
    work.pop_back();
    for (uint32_t pattern = 0; pattern < plan.patterns.size(); ++pattern) {
      if ((plan.states[state].sensitive >> pattern & 1) == 0) continue;
      const VarMask grown = mask | plan.patterns[pattern].variables;
      ForEachTarget(plan, state, pattern, [&](uint32_t target) {
        if (reached[grown][target]) return;
        reached[grown].set(target);
        work.emplace_back(grown, target);
      });
    }
  }
  return reached;
}

}  // namespace runvow
