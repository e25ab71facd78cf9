#include "monitor/interpreter.h"

#include <fmt/core.h>

#include <optional>

#include "absl/container/inlined_vector.h"

namespace runvow {
namespace {

using Op = Expr::Op;
using Type = FreeVariable::Type;

template <typename Members>
const Members* Readable(const CollectionPtr& collection) {
  return collection == nullptr ? nullptr : std::get_if<Members>(&collection->members);
}

bool MayBeCollection(const Expr& expr) {
  return expr.op == Op::kCollection || expr.op == Op::kIndex || expr.op == Op::kUnion ||
         expr.op == Op::kCommon;
}

bool HasType(const Collection& collection, Type type) {
  return collection.members.index() + static_cast<size_t>(Type::kSet) == static_cast<size_t>(type);
}

void ChangeSet(CollectionPtr& set, Action::Op op, Value member) {
  if (op == Action::Op::kAdd) {
    Writable<Collection::Set>(set)->insert(member);
  } else if (Contains(set, member)) {
    Writable<Collection::Set>(set)->erase(member);
  }
}

}  // namespace

Binding Interpreter::Spell(FreeMask chosen, const Value* values) const {
  Binding binding;
  ForEachBit(chosen, [&](uint32_t slot) {
    if (!values[slot].is_none()) {
      binding.emplace_back(plan_.property.variables[slot].name, pool_.Spell(values[slot]));
    }
  });
  return binding;
}

std::string Interpreter::Explain(const EvaluationError& error) const {
  return fmt::format("{}: {}", Place(*plan_.source, error.span), error.message);
}

Number Interpreter::ToNumber(Value value, const Expr& expr) const {
  return value.is_integer() ? value.integer() : ParseNumber(pool_.Spell(value), expr.span);
}

Value Interpreter::FromNumber(Number number) {
  const auto* integer = std::get_if<int64_t>(&number);
  if (integer != nullptr && Value::FitsInteger(*integer)) return Value::Integer(*integer);
  return pool_.Text(SpellNumber(number));
}

Value Interpreter::EvaluateCompound(const Expr& expr) {
  switch (expr.op) {
    case Op::kQuantified:
      return quantified[expr.slot];
    case Op::kMember:
      return members_[expr.slot];
    case Op::kFree:
      throw EvaluationError{
          expr.span, fmt::format("'{}' is not defined", plan_.property.variables[expr.slot].name)};
    case Op::kSize:
      return Value::Integer(static_cast<int64_t>(SizeOf(EvaluateCollection(expr.operands[0]))));
    case Op::kTuple: {
      absl::InlinedVector<Value, 4> members;
      for (const Expr& operand : expr.operands) members.push_back(Evaluate(operand));
      const Value tuple = pool_.Tuple({members.data(), members.size()});
      if (tuple.is_none()) throw EvaluationError{expr.span, "this tuple has too many members"};
      return tuple;
    }
    case Op::kFront: {
      const CollectionPtr collection = EvaluateCollection(expr.operands[0]);
      if (SizeOf(collection) == 0) throw EvaluationError{expr.span, "the queue is empty"};
      if (const auto* queue = Readable<Collection::Queue>(collection)) return queue->front();
      throw EvaluationError{expr.operands[0].span, "this is not a queue"};
    }
    default:
      break;
  }
  if (expr.is_numeric()) return EvaluateArithmetic(expr);
  if (!MayBeCollection(expr)) return Test(expr) ? kTrue : kFalse;
  const Value value = EvaluateDatum(expr).value;
  if (!value.is_none()) return value;
  throw EvaluationError{expr.span, expr.op == Op::kIndex
                                       ? "the map has no single value at this key"
                                       : "this is a collection, not a single value"};
}

Value Interpreter::EvaluateArithmetic(const Expr& expr) {
  const Number first = ToNumber(Evaluate(expr.operands[0]), expr.operands[0]);
  if (expr.operands.size() == 2) {
    const Number second = ToNumber(Evaluate(expr.operands[1]), expr.operands[1]);
    return FromNumber(Calculate(expr.op, first, second, expr.span));
  }
  const Number zero = int64_t{0};
  const bool flips = expr.op == Op::kNegate || CompareNumbers(Op::kLess, first, zero);
  return FromNumber(flips ? Calculate(Op::kSubtract, zero, first, expr.span) : first);
}

Datum Interpreter::EvaluateDatum(const Expr& expr) {
  if (!MayBeCollection(expr)) return {.value = Evaluate(expr)};
  if (expr.op == Op::kCollection) return {.collection = collections[expr.slot]};
  if (expr.op != Op::kIndex) return {.collection = Combine(expr)};
  const Value key = Evaluate(expr.operands[1]);
  const auto* map = Readable<Collection::Map>(collections[expr.operands[0].slot]);
  if (map == nullptr) return {};
  const auto entry = map->find(key);
  return entry == map->end() ? Datum{} : entry->second;
}

CollectionPtr Interpreter::EvaluateCollection(const Expr& expr) {
  Datum datum = EvaluateDatum(expr);
  if (!datum.value.is_none()) {
    throw EvaluationError{expr.span, "this is a single value, not a collection"};
  }
  return std::move(datum.collection);
}

CollectionPtr Interpreter::Combine(const Expr& expr) {
  CollectionPtr small = EvaluateCollection(expr.operands[0]);
  CollectionPtr large = EvaluateCollection(expr.operands[1]);
  if (SizeOf(small) > SizeOf(large)) small.swap(large);
  CollectionPtr result;
  const auto take = [&](Value member) {
    if (expr.op == Op::kUnion || Contains(large, member)) {
      ChangeSet(result, Action::Op::kAdd, member);
    }
    return false;
  };
  AnyMember(small, take);
  if (expr.op == Op::kUnion) AnyMember(large, take);
  return result;
}

bool Interpreter::TestLogic(const Expr& expr) {
  switch (expr.op) {
    case Op::kOr:
      return Test(expr.operands[0]) || Test(expr.operands[1]);
    case Op::kAnd:
      return Test(expr.operands[0]) && Test(expr.operands[1]);
    case Op::kNot:
      return !Test(expr.operands[0]);
    case Op::kSame:
    case Op::kDiffers:
      return TestSame(expr.operands[0], expr.operands[1]) == (expr.op == Op::kSame);
    case Op::kDefined:
      return !scalars[expr.operands[0].slot].is_none();
    case Op::kIn: {
      const Value member = Evaluate(expr.operands[0]);
      return Contains(EvaluateCollection(expr.operands[1]), member);
    }
    case Op::kAny:
      return TestAny(expr);
    default:
      break;
  }
  const Value value = Evaluate(expr);
  if (value == kTrue || value == kFalse) return value == kTrue;
  throw EvaluationError{expr.span,
                        fmt::format("'{:.40}' is neither true nor false", pool_.Spell(value))};
}

bool Interpreter::TestSame(const Expr& a, const Expr& b) {
  if (a.op == Op::kQuantified && b.op == Op::kQuantified) return lives[a.slot] == lives[b.slot];
  if (!MayBeCollection(a) && !MayBeCollection(b)) {
    const Value left = Evaluate(a);
    return left == Evaluate(b);
  }
  const Datum left = EvaluateDatum(a);
  return left == EvaluateDatum(b);
}

// Members come in no fixed order, so an error counts only if no member satisfies the condition.
bool Interpreter::TestAny(const Expr& expr) {
  std::optional<EvaluationError> least;
  const bool found = AnyMember(EvaluateCollection(expr.operands[0]), [&](Value member) {
    members_[expr.slot] = member;
    try {
      return Test(expr.operands[1]);
    } catch (const EvaluationError& error) {
      if (!least || Explain(error) < Explain(*least)) least = error;
      return false;
    }
  });
  if (!found && least) throw EvaluationError(*least);
  return found;
}

void Interpreter::Assign(const Action& action, Type type) {
  CollectionPtr& target = collections[action.variable];
  if (!action.key) {
    CollectionPtr source = EvaluateCollection(*action.operand);
    if (source != nullptr && !HasType(*source, type)) {
      throw EvaluationError{action.operand->span, "this collection is of another type"};
    }
    target = std::move(source);
    return;
  }
  const Value key = Evaluate(*action.key);
  Datum entry = EvaluateDatum(*action.operand);
  if (entry.collection != nullptr && !HasType(*entry.collection, Type::kSet)) {
    throw EvaluationError{action.operand->span, "a map holds single values and sets"};
  }
  Writable<Collection::Map>(target)->insert_or_assign(key, std::move(entry));
}

void Interpreter::Change(const Action& action) {
  const Type type = plan_.property.variables[action.variable].type;
  if (action.op == Action::Op::kAssign) return Assign(action, type);
  CollectionPtr& target = collections[action.variable];
  const Value key = action.key ? Evaluate(*action.key) : Value();
  const Value operand = action.operand ? Evaluate(*action.operand) : Value();
  if (action.key) {
    if (action.op == Action::Op::kRemove && !Contains(target, key)) return;
    Datum& entry = (*Writable<Collection::Map>(target))[key];
    if (!entry.value.is_none()) {
      throw EvaluationError{action.span, "the map has a single value at this key, not a set"};
    }
    ChangeSet(entry.collection, action.op, operand);
  } else if (type == Type::kSet) {
    ChangeSet(target, action.op, operand);
  } else if (type == Type::kMap) {
    if (Contains(target, operand)) Writable<Collection::Map>(target)->erase(operand);
  } else if (action.op == Action::Op::kPush) {
    Writable<Collection::Queue>(target)->push_back(operand);
  } else {
    if (SizeOf(target) == 0) throw EvaluationError{action.span, "the queue is empty"};
    Writable<Collection::Queue>(target)->pop_front();
  }
}

}  // namespace runvow
