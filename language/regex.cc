// Glushkov's construction gives one position for each pattern written. Sets of positions are the
// states of a deterministic automaton, which Moore's refinement then makes minimal, so that an
// event which changes nothing is a plain loop and the planner can see that.
#include "language/regex.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <unordered_map>
#include <vector>

namespace runvow {
namespace {

constexpr size_t kMaxPositions = 128;
constexpr size_t kMaxSubsets = 4096;

using Positions = std::bitset<kMaxPositions + 1>;  // Position 0 is the start.

struct Fragment {
  bool nullable = true;
  Positions first;
  Positions last;
};

struct Automaton {
  std::vector<bool> accepts;
  std::vector<std::vector<size_t>> next;  // By state and symbol.
};

class Glushkov {
 public:
  Glushkov(Tokens& tokens, ClauseParser& clauses) : tokens_(tokens), clauses_(clauses) {
    const Span start = tokens_.Peek().span;
    whole_ = ParseChoice(0);
    span_ = tokens_.Since(start);
    follow_[0] = whole_.first;
    whole_.last[0] = whole_.nullable;
  }

  const std::vector<Transition>& symbols() const { return symbols_; }
  Span span() const { return span_; }

  // State 0 is Failure, and state 1 the initial one.
  Automaton Determinize(RegexRule rule) const {
    if (rule == RegexRule::kNever && whole_.nullable) {
      throw Diagnostic{span_, "this matches where nothing happens, so every slice would fail", ""};
    }
    std::vector<Positions> subsets = {Positions(), Positions(1)};
    std::unordered_map<Positions, size_t> index = {{subsets[0], 0}, {subsets[1], 1}};
    Automaton automaton;
    for (size_t state = 0; state < subsets.size(); ++state) {
      const bool matched = (subsets[state] & whole_.last).any();
      automaton.accepts.push_back(rule == RegexRule::kMatch ? matched : state != 0);
      automaton.next.emplace_back();
      for (size_t symbol = 0; symbol < symbols_.size(); ++symbol) {
        Positions target = Follow(subsets[state], symbol);
        if (rule == RegexRule::kNever && state != 0) {
          target = (target & whole_.last).any() ? Positions() : target.set(0);
        }
        const auto [entry, is_new] = index.try_emplace(target, subsets.size());
        if (is_new) subsets.push_back(target);
        automaton.next[state].push_back(entry->second);
      }
      if (subsets.size() > kMaxSubsets) throw Diagnostic{span_, "this needs too many states", ""};
    }
    return automaton;
  }

 private:
  Positions Follow(const Positions& from, size_t symbol) const {
    Positions reached;
    for (size_t position = 0; position < follow_.size(); ++position) {
      if (from[position]) reached |= follow_[position];
    }
    return reached & positions_of_[symbol];
  }

  void Link(const Positions& from, const Positions& to) {
    for (size_t position = 0; position < follow_.size(); ++position) {
      if (from[position]) follow_[position] |= to;
    }
  }

  Fragment ParseChoice(size_t depth) {
    if (depth > kMaxNesting) {
      throw Diagnostic{tokens_.Peek().span, fmt::format("groups nest at most {} deep", kMaxNesting),
                       ""};
    }
    Fragment choice{.nullable = false};
    do {
      const Fragment option = ParseSequence(depth);
      choice = {choice.nullable || option.nullable, choice.first | option.first,
                choice.last | option.last};
    } while (tokens_.Accept("|"));
    return choice;
  }

  Fragment ParseSequence(size_t depth) {
    Fragment sequence;
    do {
      const Fragment part = ParseRepeat(depth);
      Link(sequence.last, part.first);
      if (sequence.nullable) sequence.first |= part.first;
      sequence.last = part.nullable ? sequence.last | part.last : part.last;
      sequence.nullable = sequence.nullable && part.nullable;
    } while (!tokens_.At("|") && !tokens_.At(")"));
    return sequence;
  }

  Fragment ParseRepeat(size_t depth) {
    Fragment part = ParseAtom(depth);
    while (tokens_.At("*") || tokens_.At("+") || tokens_.At("?")) {
      if (!tokens_.At("?")) Link(part.last, part.first);
      if (!tokens_.At("+")) part.nullable = true;
      tokens_.Take();
    }
    return part;
  }

  Fragment ParseAtom(size_t depth) {
    if (tokens_.Accept("(")) {
      const Fragment group = ParseChoice(depth + 1);
      tokens_.Expect(")");
      return group;
    }
    const Transition pattern = clauses_.ParsePattern(/*in_regex=*/true);
    if (follow_.size() > kMaxPositions) {
      throw Diagnostic{pattern.span,
                       fmt::format("an expression has at most {} events", kMaxPositions), ""};
    }
    const size_t symbol = std::ranges::find_if(symbols_,
                                               [&](const Transition& known) {
                                                 return known.event == pattern.event &&
                                                        known.arguments == pattern.arguments;
                                               }) -
                          symbols_.begin();
    if (symbol == symbols_.size()) {
      symbols_.push_back(pattern);
      positions_of_.emplace_back();
    }
    const Positions position = Positions().set(follow_.size());
    positions_of_[symbol] |= position;
    follow_.emplace_back();
    return {false, position, position};
  }

  Tokens& tokens_;
  ClauseParser& clauses_;
  std::vector<Transition> symbols_;
  std::vector<Positions> positions_of_;
  std::vector<Positions> follow_ = {Positions()};
  Fragment whole_;
  Span span_;
};

// Numbers the classes of equivalent states, in the order of their first members.
std::vector<size_t> Minimize(const Automaton& automaton) {
  std::vector<size_t> classes(automaton.accepts.begin(), automaton.accepts.end());
  while (true) {
    std::map<std::vector<size_t>, size_t> seen;
    std::vector<size_t> refined;
    for (size_t state = 0; state < classes.size(); ++state) {
      std::vector<size_t> signature = {classes[state]};
      for (const size_t target : automaton.next[state]) signature.push_back(classes[target]);
      refined.push_back(seen.try_emplace(signature, seen.size()).first->second);
    }
    if (refined == classes) return classes;
    classes = refined;
  }
}

}  // namespace

void ParseRegex(RegexRule rule, Tokens& tokens, ClauseParser& clauses, Property& property) {
  const Glushkov glushkov(tokens, clauses);
  const Automaton automaton = glushkov.Determinize(rule);
  const std::vector<size_t> classes = Minimize(automaton);
  const auto state_of = [&](size_t subset) -> uint32_t {
    return classes[subset] == 0 ? kFailure : kInitial + classes[subset] - 1;
  };
  for (size_t subset = 1; subset < classes.size(); ++subset) {
    if (state_of(subset) != property.states.size()) continue;
    if (property.states.size() == kMaxStates) {
      throw Diagnostic{glushkov.span(), "this needs too many states", ""};
    }
    State state{.name = fmt::format("S{}", classes[subset]),
                .accepts = automaton.accepts[subset],
                .span = glushkov.span()};
    for (size_t symbol = 0; symbol < glushkov.symbols().size(); ++symbol) {
      state.transitions.push_back(glushkov.symbols()[symbol]);
      state.transitions.back().branches = {{.target = state_of(automaton.next[subset][symbol])}};
    }
    property.states.push_back(std::move(state));
  }
}

}  // namespace runvow
