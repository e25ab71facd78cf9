#include "monitor/number.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace runvow {
namespace {

using Op = Expr::Op;

template <typename T>
T As(Number number) {
  return std::visit([](auto value) { return static_cast<T>(value); }, number);
}

bool CalculateExactly(Op op, int64_t a, int64_t b, int64_t& result) {
  if (op == Op::kAdd) return !__builtin_add_overflow(a, b, &result);
  if (op == Op::kSubtract) return !__builtin_sub_overflow(a, b, &result);
  if (op == Op::kMultiply) return !__builtin_mul_overflow(a, b, &result);
  if (b == -1) {  // The least integer divided by it traps.
    result = 0;
    return op == Op::kRemainder || !__builtin_sub_overflow(int64_t{0}, a, &result);
  }
  result = op == Op::kDivide ? a / b : a % b;
  return true;
}

double CalculateRoughly(Op op, double a, double b) {
  if (op == Op::kAdd) return a + b;
  if (op == Op::kSubtract) return a - b;
  if (op == Op::kMultiply) return a * b;
  return op == Op::kDivide ? a / b : std::fmod(a, b);
}

}  // namespace

Number ParseNumber(std::string_view text, Span span) {
  const std::string_view digits =
      text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
  const char* end = digits.data() + digits.size();
  int64_t integer = 0;
  const auto whole = std::from_chars(digits.data(), end, integer);
  if (whole.ptr == end && whole.ec == std::errc()) return integer;
  if (whole.ptr == end && whole.ec == std::errc::result_out_of_range) {
    throw EvaluationError{span, fmt::format("{:.40} does not fit in 64 bits", text)};
  }
  double decimal = 0;
  const auto rough = std::from_chars(digits.data(), end, decimal);
  if (rough.ptr == end && rough.ec == std::errc() && std::isfinite(decimal)) return decimal;
  throw EvaluationError{span, fmt::format("'{:.40}' is not a number", text)};
}

Number Calculate(Op op, Number a, Number b, Span span) {
  if ((op == Op::kDivide || op == Op::kRemainder) && As<double>(b) == 0) {
    throw EvaluationError{span, "division by zero"};
  }
  if (std::holds_alternative<int64_t>(a) && std::holds_alternative<int64_t>(b)) {
    int64_t result = 0;
    if (CalculateExactly(op, std::get<int64_t>(a), std::get<int64_t>(b), result)) return result;
  } else if (const double result = CalculateRoughly(op, As<double>(a), As<double>(b));
             std::isfinite(result)) {
    return result;
  }
  throw EvaluationError{span, "the result does not fit in 64 bits"};
}

bool CompareNumbers(Op op, Number a, Number b) {
  return Compare(op, As<long double>(a), As<long double>(b));  // Holds every 64-bit integer.
}

std::string SpellNumber(Number number) {
  if (const auto* integer = std::get_if<int64_t>(&number)) return std::to_string(*integer);
  const std::string text = fmt::format("{}", std::get<double>(number));
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace runvow
