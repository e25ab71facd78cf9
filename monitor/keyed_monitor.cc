#include "monitor/keyed_monitor.h"

#include <algorithm>
#include <array>
#include <forward_list>
#include <vector>

#include "events/hot.h"
#include "monitor/integer_move.h"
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

struct Shortcut;

// What an event does in a state.
struct Move {
  const Transition* transition = nullptr;  // Set if it must be interpreted.
  uint32_t target = kFailure;
  bool plain = false;                  // There is nothing to interpret, report or free.
  const Shortcut* shortcut = nullptr;  // To try before the interpreter.

  // Whether a slice moves is as good as random, so these masks select what a branch would.
  uint64_t changes = 0;
  uint32_t opens = 0;
  uint32_t moment = 0;  // Of the trail.
};

struct Shortcut {
  IntegerMove data;
  Move state;
};

// An event, with what the table needs of it.
struct Probe {
  Value key;
  uint64_t hash = 0;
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
      viable_[state] = plan.outlooks[0].can_accept[state];
    }
    for (uint32_t event = 0; event <= plan.events.size(); ++event) {
      for (uint32_t state = 0; state < plan.states.size(); ++state) {
        moves_.push_back(event < plan.events.size() ? PlanMove(state, event) : Move());
      }
    }
    for (size_t symbol = 0; symbol < kSymbols; ++symbol) {
      moves_of_[symbol] = &moves_[std::min(symbol, plan.events.size()) * plan.states.size()];
    }
  }

  void Consume(const Delivery& delivery, std::vector<Breach>& out) override {
    static thread_local Column<Probe> probes;
    probes.resize(delivery.events.size() + kPrefetchDistance);
    FindKeys(delivery, probes.data());
    for (size_t i = 0; (i = TakePlain(delivery, probes.data(), i)) < delivery.events.size(); ++i) {
      TakeAny(delivery, probes[i], delivery.events[i], out);
    }
    if (pool_.SweepIsDue()) Sweep();
  }

  bool Finish(std::vector<Breach>& out) override {
    rows_.ForEach([&](const Row<kWidth>& row) { ReportIfOpen(row, std::nullopt, out); });
    return decided_;
  }

  size_t Footprint() const override { return rows_.size() + pool_.size(); }

 private:
  using Table = ValueTable<Row<kWidth>>;

  Move MoveTo(uint32_t from, uint32_t target, bool changes) const {
    return {.target = target,
            .changes = changes ? ~uint64_t{0} : 0,
            .opens = accepts_[from] ? ~uint32_t{0} : 0,
            .moment = from == kInitial ? Trail::kOrigin : Trail::kLatest};
  }

  const Shortcut* PlanShortcut(uint32_t from, const Transition& transition) {
    const uint32_t target = transition.branches[0].target;
    const std::optional<IntegerMove> data = IntegerMove::Compile(plan_, transition, kept_slots_);
    return data && viable_[target]
               ? &shortcuts_.emplace_front(Shortcut{*data, MoveTo(from, target, target != from)})
               : nullptr;
  }

  Move PlanMove(uint32_t from, uint32_t event) {
    const State& state = plan_.property.states[from];
    const bool sensitive =
        (plan_.states[from].sensitive >> plan_.events[event].patterns[0] & 1) != 0;
    uint32_t target = state.skips || !sensitive ? from : kFailure;
    const auto transition = std::ranges::find(state.transitions, event, &Transition::event);
    if (sensitive && transition != state.transitions.end()) {
      if (plan_.has_data) {
        return {.transition = &*transition,
                .target = target,
                .shortcut = PlanShortcut(from, *transition)};
      }
      target = transition->branches[0].target;
    }
    Move move = MoveTo(from, target, target != from);
    move.plain = target == from || viable_[target];
    return move;
  }

  // With all keys at hand, rows can be fetched well ahead of their use.
  RUNVOW_HOT void FindKeys(const Delivery& delivery, Probe* probes) {
    const Batch& batch = delivery.batch;
    const uint32_t* const sites = batch.sites.data();
    const uint32_t* const starts = batch.starts.data();
    const Value* const values = batch.values.data();
    const Symbol* const symbols = delivery.symbols.data();
    const bool keys_lead = std::ranges::max(key_position_) == 0;
    for (const uint32_t index : delivery.events) {
      Value key = values[starts[index] + (keys_lead ? 0 : key_position_[symbols[sites[index]]])];
      // An object needs no box to serve as a key: its row goes when it does.
      if (key.kind() == Value::Kind::kBatchText) [[unlikely]] {
        key = pool_.Import(batch, key);
      }
      *probes++ = {key, Table::Hash(key)};
    }
    std::fill_n(probes, kPrefetchDistance, Probe());
  }

  // Takes events from the `i`th on, and returns the first that needs more than a table step.
  RUNVOW_HOT size_t TakePlain(const Delivery& delivery, const Probe* probes, size_t i) {
    const typename Table::View rows(rows_);
    const std::span<const uint32_t> events = delivery.events;
    const uint32_t* const sites = delivery.batch.sites.data();
    const Symbol* const symbols = delivery.symbols.data();
    const uint64_t first_event = delivery.first_event;
    for (; i < events.size(); ++i) {
      rows.Prefetch(probes[i + kPrefetchDistance].hash);
      Row<kWidth>& row = rows.Seek(probes[i].key, probes[i].hash);
      if (row.key.is_none()) break;
      const uint32_t site = sites[events[i]];
      const Move& move = moves_of_[symbols[site]][row.state];
      const Moment now(first_event + events[i], site);
      if (move.plain) {
        Advance(row, move, now);
      } else if (!TakeShortcut(row, move, delivery.batch, events[i], now)) {
        break;
      }
    }
    return i;
  }

  void TakeAny(const Delivery& delivery, const Probe& probe, uint32_t index,
               std::vector<Breach>& out) {
    const uint32_t site = delivery.batch.sites[index];
    const Symbol symbol = delivery.symbols[site];
    const uint64_t now = delivery.first_event + index;
    Row<kWidth>* row = &typename Table::View(rows_).Seek(probe.key, probe.hash);
    if (symbol == kGarbageSymbol) return Bury(*row, delivery, index, out);
    if (row->key.is_none()) {
      if (late_ && !plan_.property.events[symbol].creates) return;
      row = &rows_.Insert({.key = probe.key},
                          [&](const Row<kWidth>& old) { return IsSpent(old, now); });
    }
    const Move& move = moves_of_[symbol][row->state];
    if (move.plain) return Advance(*row, move, Moment(now, site));
    if (!TakeShortcut(*row, move, delivery.batch, index, Moment(now, site))) {
      Interpret(*row, move, delivery, index, out);
    }
  }

  [[gnu::always_inline]] static bool TakeShortcut(Row<kWidth>& row, const Move& move,
                                                  const Batch& batch, uint32_t index, Moment now) {
    if constexpr (kWidth > 0) {
      bool changed = false;
      if (move.shortcut != nullptr &&
          move.shortcut->data.Try(row.kept, &batch.values[batch.starts[index]], changed)) {
        Move state = move.shortcut->state;
        state.changes |= changed ? ~uint64_t{0} : 0;
        Advance(row, state, now);
        return true;
      }
    }
    return false;
  }

  bool IsSpent(const Row<kWidth>& row, uint64_t now) const {
    const Moment latest = row.trail.moments[Trail::kLatest];
    // A probe's objects get garbage events. A late monitor must remember whose creation it saw.
    return row.state == kInitial && !late_ && row.key.kind() != Value::Kind::kObject &&
           plan_.states[kInitial].live == 0 &&
           (!latest.is_set() || latest.Age(now) > kRestingEvents);
  }

  [[gnu::always_inline]] static void Advance(Row<kWidth>& row, const Move& move, Moment now) {
    row.trail.moments[move.moment].Blend(now, move.changes);
    row.opened_at ^= (row.opened_at ^ now.site()) & move.opens;
    row.state = move.target;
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
    if (!viable_[target]) {
      Fail(row, delivery, index, out);
      return;
    }
    const bool stored = branch != nullptr && Store(row, plan_.states[target].live);
    Advance(row, MoveTo(row.state, target, stored || target != row.state),
            Moment(delivery.first_event + index, batch.sites[index]));
  }

  void Load(const Row<kWidth>& row) {
    if constexpr (kWidth > 0) {
      for (size_t i = 0; i < kept_slots_.size(); ++i) {
        interpreter_.scalars[kept_slots_[i]] = row.kept[i];
      }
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
    ReportIfOpen(row, index, out);
    rows_.Erase(row);
  }

  // For a slice that no more events can reach.
  void ReportIfOpen(const Row<kWidth>& row, std::optional<uint32_t> index,
                    std::vector<Breach>& out) {
    if (row.state != kFailure && !accepts_[row.state]) {
      Report(row, index, out).opened_at = row.opened_at;
    }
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
  Table rows_;
  std::vector<Move> moves_;  // By event, with garbage last, and state.
  std::array<const Move*, kSymbols> moves_of_{};
  std::forward_list<Shortcut> shortcuts_;
  std::vector<uint32_t> kept_slots_;
  std::array<uint8_t, kSymbols> key_position_{};
  std::array<bool, kMaxStates> accepts_{};
  std::array<bool, kMaxStates> viable_{};  // It can still reach a state that accepts.
  bool decided_ = true;
};

}  // namespace

std::unique_ptr<Monitor> MakeKeyedMonitor(const Plan& plan, const MonitorOptions& options) {
  if (plan.keyed_width == 0) return std::make_unique<KeyedMonitor<0>>(plan, options);
  return std::make_unique<KeyedMonitor<kMaxKeyedWidth>>(plan, options);
}

}  // namespace runvow
