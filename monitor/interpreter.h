// Evaluates guards and runs actions.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "events/batch.h"
#include "events/finding.h"
#include "language/plan.h"
#include "monitor/collection.h"
#include "monitor/number.h"
#include "monitor/value_pool.h"

namespace runvow {

// All that evaluates throws EvaluationError.
class Interpreter {
 public:
  Interpreter(const Plan& plan, ValuePool& pool) : plan_(plan), pool_(pool) {}

  // The registers on which it works. The caller loads them, and reads them back.
  std::array<Value, kMaxQuantified> quantified;
  std::array<uint32_t, kMaxQuantified> lives{};  // Tells apart two objects with one value.
  std::array<Value, kMaxFreeVariables> scalars;
  CollectionPtr* collections = nullptr;  // By variable.

  // Binds the pattern's free variables to the event's values, and returns the first branch whose
  // guard holds, or null. No collection changes.
  const Branch* Choose(const Transition& transition, const Batch& batch, const Value* values) {
    for (const Argument& argument : transition.arguments) {
      if (argument.kind == Argument::Kind::kFree) {
        scalars[argument.slot] = pool_.Import(batch, *values);
      }
      ++values;
    }
    for (const Branch& branch : transition.branches) {
      if (!branch.guard || Test(*branch.guard)) return &branch;
    }
    return nullptr;
  }

  void Run(const Branch& branch) {
    for (const Action& action : branch.actions) {
      if (plan_.property.variables[action.variable].type == FreeVariable::Type::kScalar) {
        scalars[action.variable] = Evaluate(*action.operand);
      } else {
        Change(action);
      }
    }
  }

  bool Test(const Expr& expr) {
    if (expr.op < Expr::Op::kEqual || expr.op > Expr::Op::kAtLeast) return TestLogic(expr);
    const Value a = Evaluate(expr.operands[0]);
    const Value b = Evaluate(expr.operands[1]);
    if (a.is_integer() && b.is_integer()) return Compare(expr.op, a.integer(), b.integer());
    const Number left = ToNumber(a, expr.operands[0]);
    return CompareNumbers(expr.op, left, ToNumber(b, expr.operands[1]));
  }

  Value ValueOf(const Literal& literal) {
    return literal.value.is_none() ? pool_.Text(literal.text) : literal.value;
  }

  // The defined variables among `chosen`, from `values`, which has one for each free variable.
  Binding Spell(FreeMask chosen, const Value* values) const;

  // The message, after its place in the spec.
  std::string Explain(const EvaluationError& error) const;

 private:
  Value Evaluate(const Expr& expr) {
    if (expr.op == Expr::Op::kFree && !scalars[expr.slot].is_none()) return scalars[expr.slot];
    return expr.op <= Expr::Op::kNumber ? ValueOf(expr.literal) : EvaluateCompound(expr);
  }
  Value EvaluateCompound(const Expr& expr);
  Value EvaluateArithmetic(const Expr& expr);
  Datum EvaluateDatum(const Expr& expr);
  CollectionPtr EvaluateCollection(const Expr& expr);
  CollectionPtr Combine(const Expr& expr);
  bool TestLogic(const Expr& expr);
  bool TestSame(const Expr& a, const Expr& b);
  bool TestAny(const Expr& expr);
  void Change(const Action& action);
  void Assign(const Action& action, FreeVariable::Type type);
  Number ToNumber(Value value, const Expr& expr) const;
  Value FromNumber(Number number);

  const Plan& plan_;
  ValuePool& pool_;
  std::array<Value, kMaxNesting> members_;
};

}  // namespace runvow
