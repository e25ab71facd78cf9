#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "language/plan.h"

namespace runvow {

// A pattern's arguments, sorted by what must be done with them.
struct Matcher {
  struct Binder {
    uint32_t position;
    uint32_t variable;
  };
  std::vector<Binder> binders;
  std::vector<std::pair<uint32_t, uint32_t>> repeats;  // Two positions of one variable.
  std::vector<std::pair<uint32_t, const Literal*>> literals;

  explicit Matcher(const Pattern& pattern) {
    for (uint32_t position = 0; position < pattern.arguments.size(); ++position) {
      const Argument& argument = pattern.arguments[position];
      if (argument.kind == Argument::Kind::kLiteral) {
        literals.emplace_back(position, &argument.literal);
      }
      if (argument.kind != Argument::Kind::kQuantified) continue;
      const auto earlier = std::ranges::find(binders, argument.slot, &Binder::variable);
      if (earlier == binders.end()) {
        binders.push_back({position, argument.slot});
      } else {
        repeats.emplace_back(position, earlier->position);
      }
    }
  }
};

}  // namespace runvow
