#include "tests/model/naive_model.h"

#include <algorithm>
#include <map>
#include <set>

#include "tests/model/naive_expressions.h"

namespace runvow::model {
namespace {

using Objects = std::vector<Object>;
using Partial = std::map<uint32_t, Object>;

enum Truth : uint8_t { kNo, kUnknown, kYes };

struct Configuration {
  uint32_t state = kInitial;
  std::vector<Variable> variables;

  friend bool operator==(const Configuration&, const Configuration&) = default;
};

struct Fate {
  Truth accepts = kYes;
  uint64_t failed_at = UINT64_MAX;  // Stays so if it merely does not accept in the end.
  Partial has;
};

class Model {
 public:
  Model(const Property& property, const std::vector<Event>& trace, bool late)
      : property_(property), trace_(trace), late_(late), domains_(property.quantifiers.size()) {
    universal_ =
        !property.negated && std::ranges::none_of(property.quantifiers, &Quantifier::exists);
    std::map<std::string, int> lives;
    for (const Event& event : trace) {
      Objects& objects = objects_.emplace_back();
      for (const std::string& value : event.values) objects.push_back({value, lives[value]});
      if (event.name == "garbage") ++lives[event.values[0]];
      ForEachTransition([&](const Transition& transition) {
        Partial bound;
        if (!Match(transition, objects_.size() - 1, bound)) return;
        for (const auto& [variable, object] : bound) {
          domains_[variable].try_emplace(object, objects_.size());
        }
      });
    }
  }

  Result Run() {
    Objects binding;
    Truth truth = Quantify(binding, 0);
    if (property_.negated) truth = static_cast<Truth>(kYes - truth);
    Result result{.verdict = truth == kYes  ? Verdict::kSatisfied
                             : truth == kNo ? Verdict::kViolated
                                            : Verdict::kInconclusive};
    if (!universal_ && truth == kNo && Leading() == 0) reports_[{{}, false}] = UINT64_MAX;
    for (const auto& [key, event] : reports_) {
      Report& report =
          result.reports.emplace_back(Report{event == UINT64_MAX ? 0 : event, key.second});
      for (const auto& [variable, object] : key.first) {
        report.binding.emplace_back(property_.quantifiers[variable].name, object.text);
      }
    }
    std::ranges::sort(result.reports);
    return result;
  }

 private:
  template <typename Visit>
  void ForEachTransition(const Visit& visit) const {
    for (const State& state : property_.states) std::ranges::for_each(state.transitions, visit);
  }

  bool Match(const Transition& transition, size_t index, Partial& bound) const {
    if (property_.events[transition.event].name.name != trace_[index].name) return false;
    for (size_t i = 0; i < transition.arguments.size(); ++i) {
      const Argument& argument = transition.arguments[i];
      const Object& object = objects_[index][i];
      if (argument.kind == Argument::Kind::kLiteral && argument.literal.text != object.text) {
        return false;
      }
      if (argument.kind == Argument::Kind::kQuantified &&
          bound.try_emplace(argument.slot, object).first->second != object) {
        return false;
      }
    }
    return true;
  }

  // Adds the variables that it binds to `bound`.
  bool MatchUnder(const Transition& transition, size_t index, const Objects& binding,
                  Partial& bound) const {
    Partial own;
    if (!Match(transition, index, own)) return false;
    if (std::ranges::any_of(
            own, [&](const auto& entry) { return binding[entry.first] != entry.second; })) {
      return false;
    }
    bound.merge(own);
    return true;
  }

  std::vector<Configuration> Step(const std::vector<Configuration>& from, size_t index,
                                  const Objects& binding) const {
    std::vector<Configuration> next;
    const auto add = [&](Configuration configuration) {
      if (configuration.state < kInitial) {
        configuration.variables.assign(configuration.variables.size(), {});
      }
      if (std::ranges::count(next, configuration) == 0) next.push_back(std::move(configuration));
    };
    for (const Configuration& configuration : from) {
      const State& state = property_.states[configuration.state];
      bool fired = false;
      for (const Transition& transition : state.transitions) {
        Partial ignored;
        if (!MatchUnder(transition, index, binding, ignored)) continue;
        std::vector<Variable> variables = configuration.variables;
        for (size_t i = 0; i < transition.arguments.size(); ++i) {
          if (transition.arguments[i].kind == Argument::Kind::kFree) {
            variables[transition.arguments[i].slot].text = objects_[index][i].AsData();
          }
        }
        Scope scope(property_, binding, variables);
        const auto branch = std::ranges::find_if(
            transition.branches, [&](const Branch& b) { return !b.guard || scope.Test(*b.guard); });
        if (branch == transition.branches.end()) continue;
        for (const Action& action : branch->actions) scope.Run(action);
        add({branch->target, variables});
        fired = true;
      }
      if (!fired) add({state.skips ? configuration.state : kFailure, configuration.variables});
    }
    return next;
  }

  bool CanReach(const std::vector<Configuration>& from, const std::set<uint32_t>& dead,
                bool accepting) const {
    const auto usable = [&](const Transition& transition) {
      return std::ranges::none_of(transition.arguments, [&](const Argument& a) {
        return a.kind == Argument::Kind::kQuantified && dead.contains(a.slot);
      });
    };
    std::set<uint32_t> seen;
    for (const Configuration& configuration : from) seen.insert(configuration.state);
    for (size_t round = 0; round < property_.states.size(); ++round) {
      for (const uint32_t state : std::set(seen)) {
        if (!property_.states[state].skips) seen.insert(kFailure);
        for (const Transition& transition : property_.states[state].transitions) {
          if (!usable(transition)) continue;
          for (const Branch& branch : transition.branches) seen.insert(branch.target);
        }
      }
    }
    return std::ranges::any_of(
        seen, [&](uint32_t state) { return property_.states[state].accepts == accepting; });
  }

  Fate RunSlice(const Objects& binding) const {
    std::vector<Configuration> now = {
        {.variables = std::vector<Variable>(property_.variables.size())}};
    std::set<uint32_t> dead;
    bool born = !late_;
    if (born && universal_ && !CanReach(now, dead, true)) {
      return {kNo, binding.empty() ? UINT64_MAX : 0};
    }
    Fate fate;
    for (size_t index = 0; index < trace_.size(); ++index) {
      for (uint32_t variable = 0; variable < binding.size() && trace_[index].name == "garbage";
           ++variable) {
        if (binding[variable] != objects_[index][0]) continue;
        if (!born) return {};
        dead.insert(variable);
        fate.has[variable] = binding[variable];
      }
      Partial bound;
      bool in_slice = false;
      bool creates = false;
      ForEachTransition([&](const Transition& transition) {
        if (!MatchUnder(transition, index, binding, bound)) return;
        in_slice = true;
        creates = property_.events[transition.event].creates;
      });
      if (!born && !creates) continue;
      if (in_slice) {
        try {
          std::vector<Configuration> next = Step(now, index, binding);
          if (!born || !std::ranges::is_permutation(now, next)) fate.has.merge(bound);
          now = std::move(next);
          born = true;
        } catch (const Failure&) {
          fate.has.merge(bound);
          return {kUnknown, index + 1, fate.has};
        }
      }
      if (universal_ && !CanReach(now, dead, true)) return {kNo, index + 1, fate.has};
      if (universal_ && !dead.empty() && !CanReach(now, dead, false)) return {};
    }
    const auto accepts = [&](const Configuration& c) { return property_.states[c.state].accepts; };
    fate.accepts = !born || std::ranges::any_of(now, accepts) ? kYes : kNo;
    return fate;
  }

  size_t Leading() const {
    const auto first_exists = std::ranges::find(property_.quantifiers, true, &Quantifier::exists);
    return property_.negated ? 0 : first_exists - property_.quantifiers.begin();
  }

  // `complete_at` is the event by which all of the binding's values were in their domains.
  Truth Quantify(Objects& binding, uint64_t complete_at) {
    if (binding.size() == domains_.size()) {
      const Fate fate = RunSlice(binding);
      if (universal_ && fate.accepts != kYes) {
        uint64_t& event =
            reports_.try_emplace({fate.has, fate.accepts == kUnknown}, UINT64_MAX).first->second;
        event = std::min(event, std::max(fate.failed_at, complete_at));
      }
      return fate.accepts;
    }
    const Quantifier& quantifier = property_.quantifiers[binding.size()];
    Truth result = quantifier.exists ? kNo : kYes;
    for (const auto& [object, entered_at] : domains_[binding.size()]) {
      binding.push_back(object);
      std::vector<Variable> none;
      if (!quantifier.where || Scope(property_, binding, none).Test(*quantifier.where)) {
        const Truth inner = Quantify(binding, std::max(complete_at, entered_at));
        result = quantifier.exists ? std::max(result, inner) : std::min(result, inner);
        if (!universal_ && binding.size() == Leading() && inner == kNo) {
          Partial named;
          for (const Object& bound : binding) named.emplace(named.size(), bound);
          reports_[{named, false}] = UINT64_MAX;
        }
      }
      binding.pop_back();
    }
    return result;
  }

  const Property& property_;
  const std::vector<Event>& trace_;
  const bool late_;
  bool universal_ = true;
  std::vector<Objects> objects_;                     // By event.
  std::vector<std::map<Object, uint64_t>> domains_;  // With the event at which each entered.
  std::map<std::pair<Partial, bool>, uint64_t> reports_;
};

}  // namespace

Result Judge(const Property& property, const std::vector<Event>& trace, bool late) {
  return Model(property, trace, late).Run();
}

}  // namespace runvow::model
