#include "monitor/integer_move.h"

#include <algorithm>

namespace runvow {

// Runs the branch on sources instead of values.
class IntegerMove::Compiler {
 public:
  Compiler(const Transition& transition, std::span<const uint32_t> kept_slots)
      : kept_slots_(kept_slots) {
    for (size_t i = 0; i < kept_slots.size(); ++i) {
      variables_[kept_slots[i]] = {kKept, static_cast<uint8_t>(i)};
    }
    for (size_t i = 0; i < transition.arguments.size(); ++i) {
      const Argument& argument = transition.arguments[i];
      if (argument.kind == Argument::Kind::kFree) {
        variables_[argument.slot] = {kEvent, static_cast<uint8_t>(i)};
      }
    }
  }

  std::optional<IntegerMove> Compile(const Branch& branch, FreeMask live) {
    if (branch.guard) {
      CompileGuard(*branch.guard);
    } else {
      move_.reads_[0] = move_.reads_[1] = Constant(Value::Integer(0));
    }
    for (const Action& action : branch.actions) {
      variables_[action.variable] = Checked(SourceOf(*action.operand));
    }
    for (size_t i = 0; i < kept_slots_.size(); ++i) {
      const Source from = (live >> kept_slots_[i] & 1) != 0 ? variables_[kept_slots_[i]] : Source();
      if (from == Source{kKept, static_cast<uint8_t>(i)}) continue;
      simple_ &= from.bank != kKept;  // An earlier write may have changed it.
      move_.writes_[move_.write_count_++] = {from.bank == kEvent ? Checked(from) : from,
                                             static_cast<uint8_t>(i)};
    }
    return simple_ ? std::optional(move_) : std::nullopt;
  }

 private:
  void CompileGuard(const Expr& guard) {
    using Op = Expr::Op;
    // Between integers, identity is equality.
    move_.comparison_ = guard.op == Op::kSame      ? Op::kEqual
                        : guard.op == Op::kDiffers ? Op::kUnequal
                                                   : guard.op;
    simple_ = move_.comparison_ >= Op::kEqual && move_.comparison_ <= Op::kAtLeast;
    for (size_t i = 0; simple_ && i < 2; ++i) move_.reads_[i] = SourceOf(guard.operands[i]);
  }

  Source SourceOf(const Expr& expr) {
    if (expr.op == Expr::Op::kFree) return variables_[expr.slot];
    simple_ &= expr.op == Expr::Op::kNumber;
    return Constant(expr.literal.value);
  }

  Source Constant(Value value) {
    simple_ &= constants_ < kRoom;
    if (!simple_) return {};
    move_.constants_[constants_] = value;
    return {kConstants, constants_++};
  }

  Source Checked(Source source) {
    if (std::ranges::count(std::span(move_.reads_).first(move_.read_count_), source) > 0) {
      return source;
    }
    simple_ &= move_.read_count_ < kRoom;
    if (simple_) move_.reads_[move_.read_count_++] = source;
    return source;
  }

  const std::span<const uint32_t> kept_slots_;
  std::array<Source, kMaxFreeVariables> variables_{};
  IntegerMove move_;
  uint8_t constants_ = 1;
  bool simple_ = true;
};

std::optional<IntegerMove> IntegerMove::Compile(const Plan& plan, const Transition& transition,
                                                std::span<const uint32_t> kept_slots) {
  const Branch& branch = transition.branches[0];
  return Compiler(transition, kept_slots).Compile(branch, plan.states[branch.target].live);
}

}  // namespace runvow
