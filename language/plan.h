// All that can be worked out about a property before the first event.
#pragma once

#include <bit>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "language/property.h"

namespace runvow {

// Sets, by index.
using VarMask = uint32_t;      // Of quantified variables.
using FreeMask = uint32_t;     // Of free variables.
using PatternMask = uint64_t;  // Of Plan::patterns.
using StateSet = std::bitset<kMaxStates>;

constexpr bool Within(uint64_t part, uint64_t whole) { return (part & ~whole) == 0; }

// Calls `visit` with the index of each set bit, lowest first.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachBit(uint64_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<uint32_t>(std::countr_zero(mask)));
}

// Each object heads some lists of the slices that hold it. A slice stands in one list for each of
// its variables: the one whose patterns are those that can change it. So an event visits no others.
// The variable after the last quantified one stands for a root object that every slice holds.
struct SliceList {
  uint32_t variable = 0;
  PatternMask patterns = 0;
};

// What decides which slices an event is in: transitions that differ only in their free variables
// share one pattern.
struct Pattern {
  uint32_t event = 0;
  std::vector<Argument> arguments;  // None is kFree.
  VarMask variables = 0;
  Span span;

  // Where the slices that it can change are found.
  std::vector<VarMask> lookups;  // By their whole key, for each of these sets of variables.
  std::vector<uint32_t> lists;   // In these of Plan::lists.
};

struct EventPlan {
  std::vector<uint32_t> patterns;
  bool broadcast = false;                  // Some pattern leaves the partition variable unbound.
  std::vector<uint32_t> owner_positions;   // Where the partition variable stands.
  std::vector<uint32_t> shared_positions;  // Where other quantified variables do.
};

struct StatePlan {
  std::vector<uint32_t> pattern_of;  // By transition.
  PatternMask sensitive = 0;         // The patterns that can change a configuration in this state.
  FreeMask live = 0;                 // The free variables that can still matter.
};

// What can become of a slice some of whose objects are garbage. Guards are ignored.
struct Outlook {
  PatternMask usable = 0;
  StateSet can_accept;
  StateSet can_reject;
};

struct Plan {
  std::shared_ptr<const SpecSource> source;
  Property property;

  std::vector<Pattern> patterns;
  std::vector<EventPlan> events;
  std::vector<StatePlan> states;
  std::vector<Outlook> outlooks;  // By the set of variables that are bound to garbage.
  StateSet accepting;
  StateSet reachable;

  VarMask all = 0;
  bool universal = true;      // Only Forall, and not negated: each failing slice is a violation.
  bool deterministic = true;  // At most one transition fires.
  bool has_data = false;      // Some transition has a guard, an action or a free variable.
  bool has_creation = false;
  // The variables that a slice may lack when it decides a report, so that their domains matter.
  VarMask loose = 0;

  std::vector<VarMask> masks;  // The sets of variables that a stored slice can bind, largest first.
  std::vector<SliceList> lists;  // In order of variable, then of size.
  // By variable and mask: the patterns that find slices of that mask through that variable's lists.
  std::vector<std::vector<PatternMask>> finds;

  std::optional<uint32_t> partition;
  std::string unpartitioned_reason;

  // If set, one table row holds a whole slice, with this many words for free variables.
  std::optional<size_t> keyed_width;

  size_t root() const { return property.quantifiers.size(); }
};

inline constexpr size_t kMaxKeyedWidth = 4;

// Throws Diagnostic.
Plan MakePlan(std::shared_ptr<const SpecSource> source, Property property);

}  // namespace runvow
