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

  void Prefetch(Value key) const { __builtin_prefetch(&rows_[Home(key)]); }

  // The row of `key`, or the empty row where it belongs. Any change of the table moves rows.
  Row& Seek(Value key) {
    size_t at = Home(key);
    while (rows_[at].key != key && !rows_[at].key.is_none()) at = (at + 1) & mask_;
    return rows_[at];
  }

  // Adds a key that is absent. If the table is full, rows that `is_spent` are dropped first.
  template <typename IsSpent>
  Row& Insert(const Row& row, const IsSpent& is_spent) {
    if (size_ * 2 > mask_) [[unlikely]]
      Rebuild(is_spent);
    ++size_;
    return Seek(row.key) = row;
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

  // Drops the rows that are spent, and leaves at least a fifth of the table free to be filled.
  template <typename IsSpent>
  [[gnu::noinline]] void Rebuild(const IsSpent& is_spent) {
    size_ = 0;
    for (Row& row : rows_) {
      if (!row.key.is_none() && is_spent(row)) row.key = Value();
      size_ += row.key.is_none() ? 0 : 1;
    }
    const Column<Row> old = std::move(rows_);
    // While it is small, room is cheap and saves both probes and rebuilds.
    const size_t wanted = size_ < kSmallTable ? size_ * 6 : size_ * 10 / 3;
    Allocate(std::max(kLeastRows, std::bit_ceil(wanted)));
    for (const Row& row : old) {
      if (!row.key.is_none()) Seek(row.key) = row;
    }
  }

 private:
  static constexpr size_t kLeastRows = 16;
  static constexpr size_t kSmallTable = 256;

  size_t Home(Value key) const { return Mix(key.word()) >> shift_; }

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
