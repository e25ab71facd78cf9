#include "tests/model/naive_expressions.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/numbers.h"

namespace runvow::model {
namespace {

using Op = Expr::Op;

Variable Single(const std::string& text) { return {{.text = text}}; }

}  // namespace

std::string Scope::Text(const Expr& expr) {
  std::string text = Evaluate(expr).text;
  if (text.empty()) throw Failure();
  return text;
}

int64_t Scope::Number(const Expr& expr) {
  int64_t number = 0;
  if (!absl::SimpleAtoi(Text(expr), &number)) throw Failure();
  return number;
}

std::vector<std::string> Scope::Members(const Expr& expr) {
  const Variable collection = Evaluate(expr);
  if (!collection.text.empty()) throw Failure();
  std::vector<std::string> members = collection.queue;
  members.insert(members.end(), collection.set.begin(), collection.set.end());
  for (const auto& [key, entry] : collection.map) members.push_back(key);
  return members;
}

int64_t Scope::Arithmetic(const Expr& expr) {
  if (expr.op == Op::kSize) return std::ssize(Members(expr.operands[0]));
  const int64_t a = Number(expr.operands[0]);
  if (expr.op == Op::kNegate) return -a;
  if (expr.op == Op::kAbs) return std::abs(a);
  const int64_t b = Number(expr.operands[1]);
  if (expr.op == Op::kAdd) return a + b;
  if (expr.op == Op::kSubtract) return a - b;
  if (expr.op == Op::kMultiply) return a * b;
  if (b == 0) throw Failure();
  return expr.op == Op::kDivide ? a / b : a % b;
}

Variable Scope::Evaluate(const Expr& expr) {
  Variable result;
  switch (expr.op) {
    case Op::kLiteral:
    case Op::kNumber:
      return Single(expr.literal.text);
    case Op::kQuantified:
      return Single(binding_.at(expr.slot).AsData());
    case Op::kMember:
      return Single(members_.at(expr.slot));
    case Op::kFree:
      if (variables_[expr.slot].text.empty()) throw Failure();
      return variables_[expr.slot];
    case Op::kCollection:
      return variables_[expr.slot];
    case Op::kTuple:
      for (const Expr& operand : expr.operands) result.text += "<" + Text(operand) + ">";
      return result;
    case Op::kFront:
      result = Evaluate(expr.operands[0]);
      if (result.queue.empty()) throw Failure();
      return Single(result.queue.front());
    case Op::kIndex:
      return {Evaluate(expr.operands[0]).map[Text(expr.operands[1])]};
    case Op::kUnion:
    case Op::kCommon: {
      const std::vector<std::string> left = Members(expr.operands[0]);
      if (expr.op == Op::kUnion) result.set.insert(left.begin(), left.end());
      for (const std::string& member : Members(expr.operands[1])) {
        if (expr.op == Op::kUnion || std::ranges::count(left, member) > 0) {
          result.set.insert(member);
        }
      }
      return result;
    }
    default:
      if (expr.is_numeric()) return Single(std::to_string(Arithmetic(expr)));
      return Single(Test(expr) ? "true" : "false");
  }
}

bool Scope::Any(const Expr& expr) {
  bool failed = false;
  for (const std::string& member : Members(expr.operands[0])) {
    members_[expr.slot] = member;
    try {
      if (Test(expr.operands[1])) return true;
    } catch (const Failure&) {
      failed = true;
    }
  }
  if (failed) throw Failure();
  return false;
}

bool Scope::Test(const Expr& expr) {
  const std::vector<Expr>& of = expr.operands;
  switch (expr.op) {
    case Op::kOr:
      return Test(of[0]) || Test(of[1]);
    case Op::kAnd:
      return Test(of[0]) && Test(of[1]);
    case Op::kNot:
      return !Test(of[0]);
    case Op::kSame:
    case Op::kDiffers: {
      const bool objects = of[0].op == Op::kQuantified && of[1].op == Op::kQuantified;
      const bool same = objects ? binding_.at(of[0].slot) == binding_.at(of[1].slot)
                                : Evaluate(of[0]) == Evaluate(of[1]);
      return same == (expr.op == Op::kSame);
    }
    case Op::kEqual:
      return Number(of[0]) == Number(of[1]);
    case Op::kUnequal:
      return Number(of[0]) != Number(of[1]);
    case Op::kLess:
      return Number(of[0]) < Number(of[1]);
    case Op::kAtMost:
      return Number(of[0]) <= Number(of[1]);
    case Op::kGreater:
      return Number(of[0]) > Number(of[1]);
    case Op::kAtLeast:
      return Number(of[0]) >= Number(of[1]);
    case Op::kDefined:
      return !variables_[of[0].slot].text.empty();
    case Op::kIn:
      return std::ranges::count(Members(of[1]), Text(of[0])) > 0;
    case Op::kAny:
      return Any(expr);
    default:
      if (Text(expr) != "true" && Text(expr) != "false") throw Failure();
      return Text(expr) == "true";
  }
}

void Scope::Run(const Action& action) {
  const FreeVariable::Type type = property_.variables[action.variable].type;
  Variable& target = variables_[action.variable];
  const std::string key = action.key ? Text(*action.key) : "";
  if (action.op == Action::Op::kAssign) {
    const Variable value = type == FreeVariable::Type::kScalar ? Single(Text(*action.operand))
                                                               : Evaluate(*action.operand);
    if (action.key) {
      target.map[key] = static_cast<const Entry&>(value);
    } else if (type != FreeVariable::Type::kScalar && !value.text.empty()) {
      throw Failure();
    } else {
      target = value;
    }
    return;
  }
  const std::string operand = action.operand ? Text(*action.operand) : "";
  if (action.op == Action::Op::kPush) {
    target.queue.push_back(operand);
  } else if (action.op == Action::Op::kPop) {
    if (target.queue.empty()) throw Failure();
    target.queue.erase(target.queue.begin());
  } else if (type == FreeVariable::Type::kMap && !action.key) {
    target.map.erase(operand);
  } else if (!action.key || action.op == Action::Op::kAdd || target.map.contains(key)) {
    Entry& entry = action.key ? target.map[key] : target;
    if (!entry.text.empty()) throw Failure();
    if (action.op == Action::Op::kAdd) {
      entry.set.insert(operand);
    } else {
      entry.set.erase(operand);
    }
  }
}

}  // namespace runvow::model
