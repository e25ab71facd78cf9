// A quantified event automaton, with its names resolved. docs/properties.md gives its meaning.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "events/value.h"
#include "events/vocabulary.h"
#include "language/source.h"

namespace runvow {

inline constexpr size_t kMaxQuantified = 8;
inline constexpr size_t kMaxFreeVariables = 32;  // Scalars and collections together.
inline constexpr size_t kMaxStates = 256;
inline constexpr size_t kMaxPatterns = 64;
inline constexpr size_t kMaxNesting = 64;
inline constexpr size_t kMaxSpecBytes = size_t{1} << 20;

// Indices into Property::states. Declared states follow the built-in ones.
inline constexpr uint32_t kFailure = 0;
inline constexpr uint32_t kSuccess = 1;
inline constexpr uint32_t kInitial = 2;

struct Literal {
  std::string text;
  Value value;  // None if the text needs a table.

  friend bool operator==(const Literal&, const Literal&) = default;
};

struct Expr {
  enum class Op : uint8_t {
    kLiteral,
    kNumber,      // A literal that was written as a number.
    kQuantified,  // `slot` indexes Property::quantifiers.
    kFree,        // `slot` indexes Property::variables, and names a scalar.
    kCollection,  // `slot` indexes Property::variables.
    kMember,      // The variable of the enclosing any() whose depth is `slot`.
    kOr,
    kAnd,
    kNot,
    kSame,  // Identity.
    kDiffers,
    kEqual,  // This and the next five compare numbers.
    kUnequal,
    kLess,
    kAtMost,
    kGreater,
    kAtLeast,
    kAdd,  // From here to kSize, the result is a number.
    kSubtract,
    kMultiply,
    kDivide,
    kRemainder,
    kNegate,
    kAbs,
    kSize,
    kDefined,
    kTuple,
    kIn,
    kFront,
    kIndex,
    kUnion,
    kCommon,
    kAny,
  };

  Op op = Op::kLiteral;
  uint32_t slot = 0;
  Literal literal;
  std::vector<Expr> operands;
  Span span;

  bool is_numeric() const { return op == Op::kNumber || (op >= Op::kAdd && op <= Op::kSize); }
};

struct Action {
  enum class Op : uint8_t { kAssign, kAdd, kRemove, kPush, kPop };

  Op op = Op::kAssign;
  uint32_t variable = 0;
  std::optional<Expr> key;  // Acts on that entry of a map.
  std::optional<Expr> operand;
  Span span;
};

struct Branch {
  std::optional<Expr> guard;
  std::vector<Action> actions;
  uint32_t target = kFailure;
};

struct Argument {
  enum class Kind : uint8_t { kAnything, kQuantified, kFree, kLiteral };

  Kind kind = Kind::kAnything;
  uint32_t slot = 0;
  Literal literal;

  friend bool operator==(const Argument&, const Argument&) = default;
};

struct Transition {
  uint32_t event = 0;  // Indexes Property::events.
  std::vector<Argument> arguments;
  std::vector<Branch> branches;
  Span span;  // Of the pattern.
};

struct State {
  std::string name;
  bool accepts = false;
  bool skips = true;  // Otherwise an event that fires nothing leads to Failure.
  std::vector<Transition> transitions;
  Span span;
};

struct Quantifier {
  std::string name;
  bool exists = false;
  std::optional<Expr> where;
  Span span;
};

struct FreeVariable {
  enum class Type : uint8_t { kScalar, kSet, kQueue, kMap };

  std::string name;
  Type type = Type::kScalar;
  Span span;
};

struct Event {
  EventName name;
  bool creates = false;  // Nothing before it matters to the slices that it starts.
  Span span;
};

struct Property {
  std::string name;
  std::string message;
  std::string severity = "error";
  bool negated = false;
  bool waives_exit = false;  // Open obligations do not fail at a stream's end.
  std::vector<Quantifier> quantifiers;
  std::vector<FreeVariable> variables;
  std::vector<Event> events;
  std::vector<State> states;
  Span span;
};

// Calls `visit` on `expr` and on every expression within it.
template <typename Visit>
void ForEachExpr(const Expr& expr, const Visit& visit) {
  visit(expr);
  for (const Expr& operand : expr.operands) ForEachExpr(operand, visit);
}

// The same, for all of a branch's guard and actions.
template <typename Visit>
void ForEachExpr(const Branch& branch, const Visit& visit) {
  if (branch.guard) ForEachExpr(*branch.guard, visit);
  for (const Action& action : branch.actions) {
    if (action.key) ForEachExpr(*action.key, visit);
    if (action.operand) ForEachExpr(*action.operand, visit);
  }
}

}  // namespace runvow
