// Arithmetic on values, which reads their text as a decimal number.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

#include "language/property.h"

namespace runvow {

// An expression that cannot be evaluated. Monitors catch it, and give up that one slice.
struct EvaluationError {
  Span span;
  std::string message;
};

using Number = std::variant<int64_t, double>;

// These throw EvaluationError, at `span`.
Number ParseNumber(std::string_view text, Span span);
// `op` is one of kAdd to kRemainder.
Number Calculate(Expr::Op op, Number a, Number b, Span span);

// `op` is one of kEqual to kAtLeast.
template <typename T>
bool Compare(Expr::Op op, T a, T b) {
  constexpr uint8_t kHolds[] = {0b010, 0b101, 0b001, 0b011, 0b100, 0b110};  // Greater, equal, less.
  const int order = static_cast<int>(a > b) + static_cast<int>(a >= b);
  return (kHolds[static_cast<int>(op) - static_cast<int>(Expr::Op::kEqual)] >> order & 1) != 0;
}
bool CompareNumbers(Expr::Op op, Number a, Number b);

// A decimal keeps a point or an exponent, so that it reads back as one.
std::string SpellNumber(Number number);

}  // namespace runvow
