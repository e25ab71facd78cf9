#include "report/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace runvow {
namespace {

std::string Quote(const Plan& plan, Span span) {
  std::string text = plan.source->text.substr(span.offset, span.length);
  absl::RemoveExtraAsciiWhitespace(&text);
  return text;
}

std::string Names(const Plan& plan, VarMask mask) {
  std::vector<std::string> names;
  ForEachBit(mask,
             [&](uint32_t variable) { names.push_back(plan.property.quantifiers[variable].name); });
  return fmt::format("{}", fmt::join(names, ", "));
}

// Calls `visit` with the label and the target of each branch that leaves the state.
template <typename Visit>
void ForEachEdge(const Plan& plan, const State& state, const Visit& visit) {
  for (const Transition& transition : state.transitions) {
    for (const Branch& branch : transition.branches) {
      std::string label = Quote(plan, transition.span);
      if (&branch != transition.branches.data()) label += " else";
      if (branch.guard) label += fmt::format(" if [ {} ]", Quote(plan, branch.guard->span));
      std::vector<std::string> actions;
      actions.reserve(branch.actions.size());
      for (const Action& action : branch.actions) actions.push_back(Quote(plan, action.span));
      if (!actions.empty()) label += fmt::format(" do [ {} ]", fmt::join(actions, "; "));
      visit(label, plan.property.states[branch.target].name);
    }
  }
}

std::string Automaton(const Plan& plan) {
  const Property& property = plan.property;
  std::string text = property.name + (property.negated ? ": Negated" : ":");
  for (const Quantifier& quantifier : property.quantifiers) {
    text += fmt::format(" {}({})", quantifier.exists ? "Exists" : "Forall", quantifier.name);
    if (quantifier.where) text += fmt::format(" Where({})", Quote(plan, quantifier.where->span));
  }
  text += '\n';
  for (const State& state : std::span(property.states).subspan(kInitial)) {
    text += fmt::format("  {}{}({})\n", state.accepts ? "accept " : "",
                        state.skips ? "skip" : "next", state.name);
    ForEachEdge(plan, state, [&](const std::string& label, const std::string& target) {
      text += fmt::format("    {} -> {}\n", label, target);
    });
  }
  return text;
}

std::string Sharding(const Plan& plan) {
  if (!plan.partition) {
    return fmt::format("Sharding: one shard holds it for each stream, as {}.\n",
                       plan.unpartitioned_reason);
  }
  std::vector<std::string> broadcast;
  for (size_t event = 0; event < plan.events.size(); ++event) {
    if (plan.events[event].broadcast) broadcast.push_back(plan.property.events[event].name.name);
  }
  return fmt::format(
      "Sharding: by {}.{}\n", Names(plan, 1U << *plan.partition),
      broadcast.empty() ? "" : fmt::format(" Every shard gets {}.", fmt::join(broadcast, ", ")));
}

std::string PatternCost(const Plan& plan, uint32_t index) {
  const Pattern& pattern = plan.patterns[index];
  std::vector<std::string> visits;
  for (uint32_t variable = 0; variable <= plan.root(); ++variable) {
    if (std::ranges::none_of(plan.finds[variable],
                             [&](PatternMask found) { return found >> index & 1; })) {
      continue;
    }
    visits.push_back(variable == plan.root() ? "of any objects"
                                             : "with its " + Names(plan, 1U << variable));
  }
  if (visits.empty()) return "constant";
  std::vector<std::string> states;
  for (size_t state = kInitial; state < plan.states.size(); ++state) {
    if ((plan.states[state].sensitive >> index & 1) != 0) {
      states.push_back(plan.property.states[state].name);
    }
  }
  return fmt::format("visits the slices {} that are in {}{}", fmt::join(visits, " and those "),
                     fmt::join(states, " or "),
                     std::popcount(pattern.variables) > 1 ? ", whatever their other values" : "");
}

std::string Cost(const Plan& plan) {
  if (plan.keyed_width) return "Cost: each event is one step in one table row.\n";
  std::string text = "Cost:\n";
  for (uint32_t index = 0; index < plan.patterns.size(); ++index) {
    text +=
        fmt::format("  {}: {}\n", Quote(plan, plan.patterns[index].span), PatternCost(plan, index));
  }
  for (const VarMask a : plan.masks) {
    for (const VarMask b : plan.masks) {
      if (a < b && !Within(a, b)) {
        text += fmt::format(
            "  A new slice of ({}) is joined with each of ({}) that agrees, and the reverse.\n",
            Names(plan, a), Names(plan, b));
      }
    }
  }
  if (!plan.deterministic && plan.has_data) {
    text += "  A slice can have several configurations, and an event steps each.\n";
  }
  if (plan.loose != 0) {
    text += fmt::format("  The domains of {} are kept.\n", Names(plan, plan.loose));
  }
  if (!plan.universal) {
    text += "  The quantifiers are evaluated at the stream's end, so more slices are kept.\n";
  }
  return text;
}

std::string DotString(const std::string& text) {
  return '"' + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}) + '"';
}

}  // namespace

std::string Explain(const Plan& plan) {
  const char* epochs =
      plan.universal && plan.has_creation
          ? "slices whose creation is seen are judged"
          : "it is inconclusive; a Forall property can name its Creation(...) events";
  return fmt::format("{}{}{}After a fork: {}.\n", Automaton(plan), Sharding(plan), Cost(plan),
                     epochs);
}

std::string Draw(const Plan& plan) {
  const std::vector<State>& states = plan.property.states;
  std::string text = fmt::format(
      "digraph {0} {{\n  label={0}; rankdir=LR;\n  \"\" [shape=point];\n  \"\" -> {1};\n",
      DotString(plan.property.name), DotString(states[kInitial].name));
  for (size_t index = 0; index < states.size(); ++index) {
    const State& state = states[index];
    if (index < kInitial && !plan.reachable[index]) continue;
    text += fmt::format("  {} [peripheries={}];\n", DotString(state.name), state.accepts ? 2 : 1);
    ForEachEdge(plan, state, [&](const std::string& label, const std::string& target) {
      text += fmt::format("  {} -> {} [label={}];\n", DotString(state.name), DotString(target),
                          DotString(label));
    });
    if (!state.skips) {
      text += fmt::format("  {} -> \"Failure\" [label=\"otherwise\", style=dashed];\n",
                          DotString(state.name));
    }
  }
  return text + "}\n";
}

}  // namespace runvow
