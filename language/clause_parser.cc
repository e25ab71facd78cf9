#include "language/clause_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "events/site.h"

namespace runvow {
namespace {

using Op = Expr::Op;
using Type = FreeVariable::Type;

constexpr int kNotLevel = 2;
constexpr int kComparisonLevel = 3;
constexpr int kUnaryLevel = 6;

struct Infix {
  std::string_view word;
  int level;
  Op op;
};
constexpr auto kInfixes = std::to_array<Infix>({{"or", 0, Op::kOr},
                                                {"and", 1, Op::kAnd},
                                                {"=", 3, Op::kSame},
                                                {"==", 3, Op::kSame},
                                                {"!=", 3, Op::kDiffers},
                                                {"<", 3, Op::kLess},
                                                {"<=", 3, Op::kAtMost},
                                                {">", 3, Op::kGreater},
                                                {">=", 3, Op::kAtLeast},
                                                {"in", 3, Op::kIn},
                                                {"+", 4, Op::kAdd},
                                                {"-", 4, Op::kSubtract},
                                                {"*", 5, Op::kMultiply},
                                                {"/", 5, Op::kDivide},
                                                {"%", 5, Op::kRemainder}});

struct Function {
  std::string_view name;
  size_t arity;
  Op op;
};
constexpr auto kFunctions = std::to_array<Function>({{"abs", 1, Op::kAbs},
                                                     {"defined", 1, Op::kDefined},
                                                     {"size", 1, Op::kSize},
                                                     {"front", 1, Op::kFront},
                                                     {"union", 2, Op::kUnion},
                                                     {"common", 2, Op::kCommon}});

struct Method {
  Type type;
  std::string_view name;
  Action::Op op;
};
constexpr auto kMethods = std::to_array<Method>({{Type::kSet, "add", Action::Op::kAdd},
                                                 {Type::kSet, "remove", Action::Op::kRemove},
                                                 {Type::kQueue, "push", Action::Op::kPush},
                                                 {Type::kQueue, "pop", Action::Op::kPop},
                                                 {Type::kMap, "remove", Action::Op::kRemove}});

template <typename Items>
std::optional<uint32_t> IndexOfName(const Items& items, const std::string& name) {
  const auto found = std::ranges::find(items, name, &Items::value_type::name);
  if (found == items.end()) return std::nullopt;
  return static_cast<uint32_t>(found - items.begin());
}

size_t Height(const Expr& expr) {
  size_t height = 0;
  for (const Expr& operand : expr.operands) height = std::max(height, Height(operand));
  return height + 1;
}

Diagnostic TooDeep(Span span) {
  return {span, fmt::format("expressions nest at most {} deep", kMaxNesting), ""};
}

template <typename... Exprs>
std::vector<Expr> Operands(Exprs... exprs) {
  std::vector<Expr> operands;
  (operands.push_back(std::move(exprs)), ...);
  return operands;
}

}  // namespace

void ClauseParser::RequireUnused(const Token& name) const {
  if (IndexOfName(property_.quantifiers, name.text) ||
      IndexOfName(property_.variables, name.text)) {
    throw Diagnostic{name.span, fmt::format("'{}' is declared twice", name.text), ""};
  }
}

void ClauseParser::DeclareQuantified(const Token& name, bool exists) {
  RequireUnused(name);
  if (property_.quantifiers.size() == kMaxQuantified) {
    throw Diagnostic{name.span,
                     fmt::format("a property has at most {} quantified variables", kMaxQuantified),
                     ""};
  }
  property_.quantifiers.push_back({.name = name.text, .exists = exists, .span = name.span});
}

uint32_t ClauseParser::DeclareFree(const Token& name, Type type) {
  RequireUnused(name);
  if (property_.variables.size() == kMaxFreeVariables) {
    throw Diagnostic{
        name.span, fmt::format("a property has at most {} free variables", kMaxFreeVariables), ""};
  }
  property_.variables.push_back({name.text, type, name.span});
  return property_.variables.size() - 1;
}

Expr ClauseParser::Resolve(const Token& name) {
  const auto variable = [&](Op op, size_t slot) {
    return Expr{.op = op, .slot = static_cast<uint32_t>(slot), .span = name.span};
  };
  for (size_t depth = members_.size(); depth-- > 0;) {
    if (members_[depth] == name.text) return variable(Op::kMember, depth);
  }
  if (const auto slot = IndexOfName(property_.quantifiers, name.text)) {
    return variable(Op::kQuantified, *slot);
  }
  const auto known = IndexOfName(property_.variables, name.text);
  const uint32_t slot = known ? *known : DeclareFree(name, Type::kScalar);
  return variable(property_.variables[slot].type == Type::kScalar ? Op::kFree : Op::kCollection,
                  slot);
}

uint32_t ClauseParser::InternEvent(const Token& name, size_t arity, Span pattern) {
  if (absl::EqualsIgnoreCase(name.text, std::string(kGarbageEvent))) {
    throw Diagnostic{name.span, "a pattern cannot name the garbage event",
                     "a slice fails by itself once garbage leaves it no way to accept"};
  }
  if (arity > kMaxArity) {
    throw Diagnostic{pattern, fmt::format("an event has at most {} values", kMaxArity), ""};
  }
  std::vector<Event>& events = property_.events;
  for (uint32_t i = 0; i < events.size(); ++i) {
    if (events[i].name.name != name.text) continue;
    if (events[i].name.arity == arity) return i;
    throw Diagnostic{pattern,
                     fmt::format("'{}' has {} here, but {} before", name.text,
                                 Counted(arity, "value"), events[i].name.arity),
                     "write _ for a value that does not matter"};
  }
  if (events.size() == kMaxPatterns) {
    throw Diagnostic{pattern, fmt::format("a property has at most {} events", kMaxPatterns), ""};
  }
  events.push_back({.name = {name.text, static_cast<uint32_t>(arity)}, .span = pattern});
  return events.size() - 1;
}

Transition ClauseParser::ParsePattern(bool in_regex) {
  const Token& name = tokens_.Expect(Token::Kind::kName, "an event");
  if (in_regex && (name.text == "_" || IndexOfName(property_.quantifiers, name.text))) {
    throw Diagnostic{name.span, fmt::format("'{}' stands where an event should", name.text),
                     "write no space between an event and its bracket"};
  }
  Transition transition;
  // In a regular expression, a space sets a group apart from the event before it.
  const bool adjacent = tokens_.Peek().span.offset == name.span.offset + name.span.length;
  if ((adjacent || !in_regex) && tokens_.Accept("(") && !tokens_.Accept(")")) {
    do {
      transition.arguments.push_back(ParseArgument(in_regex));
    } while (tokens_.Accept(","));
    tokens_.Expect(")");
  }
  transition.span = tokens_.Since(name.span);
  transition.event = InternEvent(name, transition.arguments.size(), transition.span);
  return transition;
}

Argument ClauseParser::ParseArgument(bool in_regex) {
  if (tokens_.Accept("_")) return {};
  if (std::optional<Expr> literal = ParseLiteral()) {
    return {.kind = Argument::Kind::kLiteral, .literal = std::move(literal->literal)};
  }
  const Token& name = tokens_.Expect(Token::Kind::kName, "a variable, a literal or _");
  const Expr variable = Resolve(name);
  if (variable.op == Op::kCollection) {
    throw Diagnostic{name.span, fmt::format("a pattern cannot bind the collection '{}'", name.text),
                     ""};
  }
  if (variable.op == Op::kQuantified) {
    return {.kind = Argument::Kind::kQuantified, .slot = variable.slot};
  }
  if (in_regex) {
    throw Diagnostic{name.span, fmt::format("'{}' is not quantified", name.text),
                     "write _ for a value that does not matter"};
  }
  return {.kind = Argument::Kind::kFree, .slot = variable.slot};
}

std::optional<Expr> ClauseParser::ParseLiteral() {
  const Span start = tokens_.Peek().span;
  const bool negative = tokens_.At("-") && tokens_.Peek(1).kind == Token::Kind::kNumber;
  if (negative) tokens_.Take();
  const Token::Kind kind = tokens_.Peek().kind;
  if (kind != Token::Kind::kNumber && kind != Token::Kind::kString && !tokens_.At("true") &&
      !tokens_.At("false")) {
    return std::nullopt;
  }
  const std::string text = (negative ? "-" : "") + tokens_.Take().text;
  return Expr{.op = kind == Token::Kind::kNumber ? Op::kNumber : Op::kLiteral,
              .literal = {text, Value::Inline(text)},
              .span = tokens_.Since(start)};
}

Expr ClauseParser::Make(Op op, std::vector<Expr> operands, Span start) const {
  Expr expr{.op = op, .operands = std::move(operands), .span = tokens_.Since(start)};
  if (Height(expr) > kMaxNesting) throw TooDeep(expr.span);
  if ((op == Op::kSame || op == Op::kDiffers) &&
      std::ranges::any_of(expr.operands, &Expr::is_numeric)) {
    expr.op = op == Op::kSame ? Op::kEqual : Op::kUnequal;
  }
  return expr;
}

Expr ClauseParser::ParseExpression() { return ParseLevel(0); }

Expr ClauseParser::ParseLevel(int level) {
  if (level == kUnaryLevel) return ParseUnary();
  const Span start = tokens_.Peek().span;
  size_t negations = 0;
  while (level == kNotLevel && tokens_.Accept("not")) ++negations;
  Expr left = ParseLevel(level + 1);
  for (; negations > 0; --negations) left = Make(Op::kNot, Operands(std::move(left)), start);
  for (bool first = true;; first = false) {
    const auto* infix = std::ranges::find_if(
        kInfixes, [&](const Infix& i) { return i.level == level && tokens_.At(i.word); });
    if (infix == kInfixes.end()) return left;
    if (level == kComparisonLevel && !first) {
      throw Diagnostic{tokens_.Peek().span, "comparisons do not chain", "write a < b and b < c"};
    }
    tokens_.Take();
    Expr right = ParseLevel(level + 1);
    left = Make(infix->op, Operands(std::move(left), std::move(right)), start);
  }
}

Expr ClauseParser::ParseUnary() {
  if (std::optional<Expr> literal = ParseLiteral()) return *std::move(literal);
  const Span start = tokens_.Peek().span;
  if (++depth_ > kMaxNesting) throw TooDeep(start);
  Expr expr =
      tokens_.Accept("-") ? Make(Op::kNegate, Operands(ParseUnary()), start) : ParsePrimary();
  --depth_;
  return expr;
}

Expr ClauseParser::ParsePrimary() {
  const Span start = tokens_.Peek().span;
  if (tokens_.Accept("(")) {
    std::vector<Expr> parts;
    do {
      parts.push_back(ParseExpression());
    } while (tokens_.Accept(","));
    tokens_.Expect(")");
    return parts.size() == 1 ? std::move(parts[0]) : Make(Op::kTuple, std::move(parts), start);
  }
  const Token& name = tokens_.Expect(Token::Kind::kName, "an expression");
  if (tokens_.Accept("(")) return name.text == "any" ? ParseAny(start) : ParseCall(name);
  Expr variable = Resolve(name);
  if (!tokens_.Accept("[")) return variable;
  if (variable.op != Op::kCollection || property_.variables[variable.slot].type != Type::kMap) {
    throw Diagnostic{name.span, fmt::format("'{}' is not a map", name.text),
                     fmt::format("declare it with Map({})", name.text)};
  }
  Expr key = ParseExpression();
  tokens_.Expect("]");
  return Make(Op::kIndex, Operands(std::move(variable), std::move(key)), start);
}

Expr ClauseParser::ParseCall(const Token& name) {
  const auto* function = std::ranges::find(kFunctions, name.text, &Function::name);
  if (function == kFunctions.end()) {
    throw Diagnostic{name.span, fmt::format("there is no function '{}'", name.text),
                     "the functions are abs, any, common, defined, front, size and union"};
  }
  std::vector<Expr> operands;
  for (size_t i = 0; i < function->arity; ++i) {
    if (i > 0) tokens_.Expect(",");
    operands.push_back(ParseExpression());
  }
  tokens_.Expect(")");
  if (function->op == Op::kDefined && operands[0].op != Op::kFree) {
    throw Diagnostic{operands[0].span, "defined() takes a free variable",
                     "to ask whether a map has a key, write k in m"};
  }
  return Make(function->op, std::move(operands), name.span);
}

Expr ClauseParser::ParseAny(Span start) {
  const Token& member = tokens_.Expect(Token::Kind::kName, "a variable");
  tokens_.Expect("in", "write any(x in collection, condition)");
  Expr collection = ParseExpression();
  tokens_.Expect(",");
  members_.push_back(member.text);
  Expr condition = ParseExpression();
  members_.pop_back();
  tokens_.Expect(")");
  Expr any = Make(Op::kAny, Operands(std::move(collection), std::move(condition)), start);
  any.slot = members_.size();
  return any;
}

Action ClauseParser::ParseAction() {
  const Token& name = tokens_.Expect(Token::Kind::kName, "an action");
  const Expr variable = Resolve(name);
  if (variable.op == Op::kQuantified) {
    throw Diagnostic{name.span,
                     fmt::format("the quantified variable '{}' cannot be changed", name.text), ""};
  }
  Action action{.variable = variable.slot};
  Type type = property_.variables[variable.slot].type;
  if (type == Type::kMap && tokens_.Accept("[")) {
    action.key = ParseExpression();
    tokens_.Expect("]");
    type = Type::kSet;
  }
  if (tokens_.Accept("=") || tokens_.Accept(":=")) {
    action.operand = ParseExpression();
  } else if (type == Type::kScalar) {
    tokens_.Fail(
        "'='",
        fmt::format("if it is a collection, declare it with Set({0}), Queue({0}) or Map({0})",
                    name.text));
  } else {
    ParseMethod(action, type);
  }
  action.span = tokens_.Since(name.span);
  return action;
}

void ClauseParser::ParseMethod(Action& action, Type type) {
  tokens_.Expect(".");
  const auto* method = std::ranges::find_if(
      kMethods, [&](const Method& m) { return m.type == type && tokens_.At(m.name); });
  if (method == kMethods.end()) {
    tokens_.Fail("a method of this collection",
                 "a set has add and remove, a queue push and pop, a map remove");
  }
  tokens_.Take();
  action.op = method->op;
  tokens_.Expect("(");
  if (action.op != Action::Op::kPop) action.operand = ParseExpression();
  tokens_.Expect(")");
}

}  // namespace runvow
