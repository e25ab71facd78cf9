// From the text of a spec to its properties.
#pragma once

#include <string_view>
#include <vector>

#include "language/property.h"

namespace runvow {

// Throws Diagnostic.
std::vector<Property> ParseProperties(std::string_view text);

}  // namespace runvow
