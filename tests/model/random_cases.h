// Seeded random properties, with traces that exercise them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/model/naive_model.h"

namespace runvow::model {

struct Case {
  std::string spec;  // The planner may refuse it.
  std::vector<Event> trace;
  bool late = false;
};

Case RandomCase(uint64_t seed);

}  // namespace runvow::model
