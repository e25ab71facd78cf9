// A hash table keyed by a value, whose rows can be fetched from memory ahead of their use.
// Open addressing with linear probing: a row is one cache line at most, and a miss costs one fetch.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "events/column.h"
#include "events/value.h"

namespace runvow {

// `Row` is plain data with a member `Value key`, which is none in an empty row.
template <typename Row>
class ValueTable {
 public:
  ValueTable() { Allocate(kLeastRows); }

  size_t size() const { return size_; }

  // Finds rows for as long as no row is added. A loop can keep it in registers.
  class View {
   public:
    explicit View(ValueTable& table)
        : rows_(table.rows_.data()), mask_(table.mask_), shift_(table.shift_) {}

    void Prefetch(uint64_t hash) const { __builtin_prefetch(&rows_[hash >> shift_]); }

    // The row of `key`, or an empty one.
    [[gnu::always_inline]] Row& Seek(Value key, uint64_t hash) const {
      size_t at = hash >> shift_;
      while (rows_[at].key != key && !rows_[at].key.is_none()) [[unlikely]] {
        at = (at + 1) & mask_;
      }
      return rows_[at];
    }

   private:
    Row* rows_;
    size_t mask_;
    int shift_;
  };

  static uint64_t Hash(Value key) { return Mix(key.word()); }

  // The row of `key`, or an empty one. Any change of the table moves rows.
  Row& Seek(Value key) { return View(*this).Seek(key, Hash(key)); }

  // Adds a key that is absent. If the table is full, rows that `is_spent` are dropped first.
  template <typename IsSpent>
  Row& Insert(const Row& row, const IsSpent& is_spent) {
    if (size_ >= Capacity(rows_.size())) [[unlikely]] {
      Rebuild(is_spent);
    }
    ++size_;
    // The newest key is the likeliest to be sought, so it gets its home and the old row there moves
    // on.
    Row& home = rows_[Home(row.key)];
    Seek(row.key) = home;
    return home = row;
  }
  Row& Insert(const Row& row) {
    return Insert(row, [](const Row& /*old*/) { return false; });
  }

  // Closes the gap by moving later rows back, so no marker stays behind.
  void Erase(Row& row) {
    size_t gap = &row - rows_.data();
    for (size_t at = (gap + 1) & mask_; !rows_[at].key.is_none(); at = (at + 1) & mask_) {
      if (((at - Home(rows_[at].key)) & mask_) < ((at - gap) & mask_)) continue;
      rows_[gap] = rows_[at];
      gap = at;
    }
    rows_[gap].key = Value();
    --size_;
  }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const Row& row : rows_) {
      if (!row.key.is_none()) visit(row);
    }
  }

  // Drops the rows that are spent, and leaves room for at least two thirds as many as stay.
  template <typename IsSpent>
  [[gnu::noinline]] void Rebuild(const IsSpent& is_spent) {
    size_ = 0;
    for (Row& row : rows_) {
      if (!row.key.is_none() && is_spent(row)) row.key = Value();
      size_ += row.key.is_none() ? 0 : 1;
    }
    const Column<Row> old = std::move(rows_);
    size_t rows = kLeastRows;
    while (Capacity(rows) * 3 < size_ * 5) rows *= 2;
    Allocate(rows);
    for (const Row& row : old) {
      if (!row.key.is_none()) Seek(row.key) = row;
    }
  }

 private:
  static constexpr size_t kLeastRows = 16;
  static constexpr size_t kSmallTable = 8192;

  // While a table is small, room is cheap and saves probes, each of which is a mispredicted branch.
  static size_t Capacity(size_t rows) { return rows <= kSmallTable ? rows / 4 : rows / 2; }

  size_t Home(Value key) const { return Hash(key) >> shift_; }

  void Allocate(size_t rows) {
    rows_ = Column<Row>(rows, Row{});
    mask_ = rows - 1;
    shift_ = 64 - std::countr_zero(rows);
  }

  Column<Row> rows_;
  size_t size_ = 0;
  size_t mask_ = 0;
  int shift_ = 0;
};

}  // namespace runvow
