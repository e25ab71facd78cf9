// Analyses of the automaton's graph. Each fills in its part of a plan whose patterns are known.
#pragma once

#include <vector>

#include "language/plan.h"

namespace runvow {

// The free variables that its pattern sets.
FreeMask BoundBy(const Transition& transition);

// Sets StatePlan::live. With `keep_all`, a variable is live wherever a slice can still move.
void FindLiveVariables(Plan& plan, bool keep_all);

// Sets StatePlan::sensitive. Needs the live variables.
void FindSensitivePatterns(Plan& plan);

// Sets Plan::outlooks.
void FindOutlooks(Plan& plan);

// For each set of variables, the states that a slice can be in when the events that changed it
// bound just those. Needs the sensitive patterns.
std::vector<StateSet> ReachableByMask(const Plan& plan);

}  // namespace runvow
