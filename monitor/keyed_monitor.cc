#include "monitor/keyed_monitor.h"

#include <array>
#include <vector>

#include "monitor/interpreter.h"
#include "monitor/value_pool.h"
#include "monitor/value_table.h"

namespace runvow {
namespace {

constexpr size_t kPrefetchDistance = 16;
constexpr size_t kSymbols = kMaxPatterns + 1;

// A slice that rests in its initial state differs from a new one only by its trail. After this many
// events the trail is not shown any more, so the row can go and ids that come once leave nothing.
constexpr uint64_t kRestingEvents = 1 << 16;

template <size_t kWidth>
struct alignas(kWidth == 0 ? 32 : 64) Row {
  Value key;
  uint32_t state = kInitial;  // kFailure once it has been reported.
  uint32_t opened_at = kNoSite;
  Trail trail;
  [[no_unique_address]] std::conditional_t<kWidth == 0, std::monostate, std::array<Value, kWidth>>
      kept;
};

// What an event does in a state.
struct Move {
  const Transition* transition = nullptr;  // Set if it must be interpreted.
  uint32_t target = kFailure;
  bool plain = false;  // Nothing to interpret or report.
};

template <size_t kWidth>
class KeyedMonitor final : public Monitor {
 public:
  KeyedMonitor(const Plan& plan, const MonitorOptions& options)
      : plan_(plan), late_(options.late), pool_(plan.has_data), interpreter_(plan, pool_) {
    FreeMask kept = 0;
    for (const StatePlan& state : plan.states) kept |= state.live;
    ForEachBit(kept, [&](uint32_t slot) { kept_slots_.push_back(slot); });
    for (size_t event = 0; event < plan.events.size(); ++event) {
      key_position_[event] = plan.events[event].owner_positions[0];
    }
    for (uint32_t state = 0; state < plan.states.size(); ++state) {
      accepts_[state] = plan.accepting[state];
      for (uint32_t event = 0; event < plan.events.size(); ++event)
        moves_.push_back(PlanMove(state, event));
    }
  }

  void Consume(const Delivery& delivery, std::vector<Breach>& out) override {
    const Batch& batch = delivery.batch;
    const size_t count = delivery.events.size();
    // Finding the keys first lets the second pass fetch rows well ahead of their use.
    static thread_local Column<Value> key_column;
    key_column.resize(count + kPrefetchDistance);
    Value* const keys = key_column.data();
    for (size_t i = 0; i < count; ++i) {
      const uint32_t index = delivery.events[i];
      const Symbol symbol = delivery.symbols[batch.sites[index]];
      const Value key = batch.values[batch.starts[index] + key_position_[symbol]];
      // An object needs no box to serve as a key: its row goes when it does.
      keys[i] = key.kind() == Value::Kind::kBatchText ? pool_.Import(batch, key) : key;
    }
    std::fill_n(keys + count, kPrefetchDistance, Value());

    const size_t stride = plan_.events.size();
    for (size_t i = 0; i < count; ++i) {
      rows_.Prefetch(keys[i + kPrefetchDistance]);
      const uint32_t index = delivery.events[i];
      const uint32_t site = batch.sites[index];
      const Symbol symbol = delivery.symbols[site];
      Row<kWidth>* row = &rows_.Seek(keys[i]);
      if (symbol == kGarbageSymbol) {
        Bury(*row, delivery, index, out);
        continue;
      }
      if (row->key.is_none()) {
        row = Create(keys[i], symbol, delivery.first_event + index);
        if (row == nullptr) continue;
      }
      const Move& move = moves_[row->state * stride + symbol];
      if (!move.plain) {
        Interpret(*row, move, delivery, index, out);
      } else {
        Advance(*row, move.target, move.target != row->state,
                Moment(delivery.first_event + index, site));
      }
    }
    if (pool_.SweepIsDue()) Sweep();
  }

  bool Finish(std::vector<Breach>& out) override {
    rows_.ForEach([&](const Row<kWidth>& row) {
      if (row.state != kFailure && !accepts_[row.state])
        Report(row, std::nullopt, out).opened_at = row.opened_at;
    });
    return decided_;
  }

  size_t Footprint() const override { return rows_.size() + pool_.size(); }

 private:
  Move PlanMove(uint32_t from, uint32_t event) const {
    const State& state = plan_.property.states[from];
    if ((plan_.states[from].sensitive >> plan_.events[event].patterns[0] & 1) == 0) {
      return {.target = from, .plain = true};
    }
    Move move{.target = state.skips ? from : kFailure};
    for (const Transition& transition : state.transitions) {
      if (transition.event != event) continue;
      if (plan_.has_data) return {.transition = &transition, .target = move.target};
      move.target = transition.branches[0].target;
    }
    move.plain = plan_.outlooks[0].can_accept[move.target];
    return move;
  }

  bool IsSpent(const Row<kWidth>& row, uint64_t now) const {
    // A probe's objects get garbage events. A late monitor must remember whose creation it saw.
    return row.state == kInitial && !late_ && row.key.kind() != Value::Kind::kObject &&
           plan_.states[kInitial].live == 0 &&
           (!row.trail.previous.is_set() || row.trail.previous.Age(now) > kRestingEvents);
  }

  Row<kWidth>* Create(Value key, Symbol symbol, uint64_t now) {
    if (late_ && !plan_.property.events[symbol].creates) return nullptr;
    return &rows_.Insert({.key = key}, [&](const Row<kWidth>& row) { return IsSpent(row, now); });
  }

  // Whether a slice moves is as good as random, so this selects rather than branches.
  void Advance(Row<kWidth>& row, uint32_t target, bool changed, Moment now) const {
    Moment unused;
    *(changed && row.state == kInitial ? &row.trail.origin : &unused) = now;
    *(changed ? &row.trail.previous : &unused) = now;
    row.opened_at = accepts_[row.state] ? now.site() : row.opened_at;
    row.state = target;
  }

  void Interpret(Row<kWidth>& row, const Move& move, const Delivery& delivery, uint32_t index,
                 std::vector<Breach>& out) {
    const Batch& batch = delivery.batch;
    const Branch* branch = nullptr;
    try {
      if (move.transition != nullptr) {
        Load(row);
        interpreter_.quantified[0] = pool_.Import(batch, row.key);
        branch = interpreter_.Choose(*move.transition, batch, &batch.values[batch.starts[index]]);
        if (branch != nullptr) interpreter_.Run(*branch);
      }
    } catch (const EvaluationError& error) {
      decided_ = false;
      Fail(row, delivery, index, out).error = interpreter_.Explain(error);
      return;
    }
    const uint32_t target = branch == nullptr ? move.target : branch->target;
    if (!plan_.outlooks[0].can_accept[target]) {
      Fail(row, delivery, index, out);
      return;
    }
    const bool stored = branch != nullptr && Store(row, plan_.states[target].live);
    Advance(row, target, stored || target != row.state,
            Moment(delivery.first_event + index, batch.sites[index]));
  }

  void Load(const Row<kWidth>& row) {
    if constexpr (kWidth > 0) {
      for (size_t i = 0; i < kept_slots_.size(); ++i)
        interpreter_.scalars[kept_slots_[i]] = row.kept[i];
    }
  }

  // Returns whether a variable changed.
  bool Store(Row<kWidth>& row, FreeMask live) {
    bool changed = false;
    if constexpr (kWidth > 0) {
      for (size_t i = 0; i < kept_slots_.size(); ++i) {
        const uint32_t slot = kept_slots_[i];
        const Value value = (live >> slot & 1) != 0 ? interpreter_.scalars[slot] : Value();
        changed |= std::exchange(row.kept[i], value) != value;
      }
    }
    return changed;
  }

  void Bury(Row<kWidth>& row, const Delivery& delivery, uint32_t index, std::vector<Breach>& out) {
    if (plan_.has_data) pool_.ImportGarbage(delivery.batch, delivery.batch.ValuesOf(index)[0]);
    if (row.key.is_none()) return;
    if (row.state != kFailure && !accepts_[row.state])
      Report(row, index, out).opened_at = row.opened_at;
    rows_.Erase(row);
  }

  [[gnu::noinline]] Breach& Fail(Row<kWidth>& row, const Delivery& delivery, uint32_t index,
                                 std::vector<Breach>& out) {
    if (IsSpent(row, delivery.first_event + index)) row.trail = {};
    Breach& breach = Report(row, index, out);
    row = {.key = row.key, .state = kFailure};
    return breach;
  }

  [[gnu::noinline]] Breach& Report(const Row<kWidth>& row, std::optional<uint32_t> index,
                                   std::vector<Breach>& out) {
    Load(row);
    out.push_back(
        {.index = index,
         .binding = {{plan_.property.quantifiers[0].name, pool_.Spell(row.key)}},
         .variables = interpreter_.Spell(plan_.states[row.state].live, interpreter_.scalars.data()),
         .trail = row.trail});
    return out.back();
  }

  void Sweep() {
    rows_.ForEach([&](const Row<kWidth>& row) {
      pool_.Mark(row.key);
      if constexpr (kWidth > 0) {
        for (const Value value : row.kept) pool_.Mark(value);
      }
    });
    pool_.Sweep();
  }

  const Plan& plan_;
  const bool late_;
  ValuePool pool_;
  Interpreter interpreter_;
  ValueTable<Row<kWidth>> rows_;
  std::vector<Move> moves_;  // By state and event.
  std::vector<uint32_t> kept_slots_;
  std::array<uint8_t, kSymbols> key_position_{};
  std::array<bool, kMaxStates> accepts_{};
  bool decided_ = true;
};

}  // namespace

std::unique_ptr<Monitor> MakeKeyedMonitor(const Plan& plan, const MonitorOptions& options) {
  if (plan.keyed_width == 0) return std::make_unique<KeyedMonitor<0>>(plan, options);
  return std::make_unique<KeyedMonitor<kMaxKeyedWidth>>(plan, options);
}

}  // namespace runvow
