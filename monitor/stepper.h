// Runs a property's automaton on one slice, as a set of configurations.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "events/batch.h"
#include "language/plan.h"
#include "monitor/interpreter.h"

namespace runvow {

inline constexpr size_t kMaxConfigurations = 1024;  // In one slice.

struct Configuration {
  uint32_t state = kInitial;
  absl::InlinedVector<Value, 3> scalars;   // By variable.
  std::vector<CollectionPtr> collections;  // By variable, if the property has any.
};

using Configurations = absl::InlinedVector<Configuration, 1>;

// The states that a slice's configurations are in. Without data, that is all there is to a slice.
using PhaseId = uint32_t;
struct Phase {
  StateSet states;
  PatternMask sensitive = 0;
  bool accepts = false;
};

class Stepper {
 public:
  static constexpr PhaseId kStart = 0;

  Stepper(const Plan& plan, Interpreter& interpreter);

  const Phase& phase(PhaseId id) const { return phases_[id]; }
  Configurations Start() const;

  // For a plan without data: the phase after an event that matches these patterns.
  PhaseId Step(PhaseId from, PatternMask patterns) {
    if (!std::has_single_bit(patterns)) return Derive(from, patterns);
    const size_t cell = from * plan_.patterns.size() + std::countr_zero(patterns);
    if (steps_[cell] == kUnknown) {
      const PhaseId to = Derive(from, patterns);
      steps_[cell] = to;
    }
    return steps_[cell];
  }

  // For a plan with data. Returns whether anything changed. Unless `exact`, collections are changed
  // in place, and any action on one counts. The quantified variables must be in the interpreter.
  // Throws EvaluationError.
  bool Step(Configurations& configurations, PatternMask patterns, const Batch& batch,
            const Value* values, bool exact);

  PhaseId PhaseOf(const Configurations& configurations);

 private:
  static constexpr PhaseId kUnknown = ~PhaseId{0};

  PhaseId Intern(const StateSet& states);
  PhaseId Derive(PhaseId from, PatternMask patterns);
  const Branch* Choose(Configuration& from, const Transition& transition, const Batch& batch,
                       const Value* values);
  // Declines if several transitions fire.
  std::optional<bool> StepInPlace(Configuration& configuration, PatternMask patterns,
                                  const Batch& batch, const Value* values);
  void Fork(Configuration& from, PatternMask patterns, const Batch& batch, const Value* values,
            Configurations& next);
  // Moves to `target` with the interpreter's scalars, and returns whether that changed anything.
  bool Enter(Configuration& configuration, uint32_t target) const;

  const Plan& plan_;
  Interpreter& interpreter_;
  bool has_collections_ = false;
  std::vector<Phase> phases_;
  std::unordered_map<StateSet, PhaseId> phase_ids_;
  std::vector<PhaseId> phase_of_state_;
  std::vector<PhaseId> steps_;  // By phase and pattern, filled in as they are needed.
};

}  // namespace runvow
