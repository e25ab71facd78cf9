// A fast path for the commonest transition with data: it compares two integers at most, and copies
// some. It declines whatever it cannot decide, and the interpreter takes over.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "language/plan.h"
#include "monitor/number.h"

namespace runvow {

class IntegerMove {
 public:
  using Kept = std::array<Value, kMaxKeyedWidth>;

  // For the transition's first branch, if that is simple enough. `kept_slots` names the free
  // variable in each place of a Kept.
  static std::optional<IntegerMove> Compile(const Plan& plan, const Transition& transition,
                                            std::span<const uint32_t> kept_slots);

  // Takes the branch if all that it reads are integers and its guard holds, and sets `changed` if a
  // variable changes.
  [[gnu::always_inline]] bool Try(Kept& kept, const Value* values, bool& changed) const {
    const std::array<const Value*, 3> banks = {constants_.data(), kept.data(), values};
    const auto read = [&](Source source) { return banks[source.bank][source.index]; };
    const Value left = read(reads_[0]);
    const Value right = read(reads_[1]);
    if (!left.is_integer() || !right.is_integer() ||
        !Compare(comparison_, left.integer(), right.integer())) {
      return false;
    }
    for (size_t i = 2; i < read_count_; ++i) {
      if (!read(reads_[i]).is_integer()) return false;
    }
    for (size_t i = 0; i < write_count_; ++i) {
      const Value value = read(writes_[i].from);
      changed |= kept[writes_[i].to] != value;
      kept[writes_[i].to] = value;
    }
    return true;
  }

 private:
  enum Bank : uint8_t { kConstants, kKept, kEvent };
  struct Source {
    Bank bank = kConstants;
    uint8_t index = 0;

    friend bool operator==(Source, Source) = default;
  };
  struct Write {
    Source from;
    uint8_t to = 0;
  };
  static constexpr size_t kRoom = 6;

  class Compiler;

  std::array<Value, kRoom> constants_{};  // The first is no value.
  std::array<Source, kRoom> reads_{};     // The first two are compared.
  std::array<Write, kMaxKeyedWidth> writes_{};
  Expr::Op comparison_ = Expr::Op::kEqual;
  uint8_t read_count_ = 2;
  uint8_t write_count_ = 0;
};

}  // namespace runvow
