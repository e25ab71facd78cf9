// Shows what a property was compiled to.
#pragma once

#include <string>

#include "language/plan.h"

namespace runvow {

// Its automaton, how it is sharded, and what its events cost.
std::string Explain(const Plan& plan);

// Its automaton, for Graphviz.
std::string Draw(const Plan& plan);

}  // namespace runvow
