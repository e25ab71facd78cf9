// Finds what is allowed in a property, but is likely a mistake.
#pragma once

#include <vector>

#include "language/plan.h"

namespace runvow {

std::vector<Diagnostic> Warnings(const Plan& plan);

}  // namespace runvow
