// Gives a one-word value to what outlives its batch and needs more than a word: long text, tuples,
// and objects that a free variable may hold after their address is reused.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "events/batch.h"
#include "monitor/value_table.h"

namespace runvow {

// Entries are collected by mark and sweep, so that copying a value costs nothing.
class ValuePool {
 public:
  // With `boxes_objects`, each life of an object gets a value of its own.
  explicit ValuePool(bool boxes_objects) : boxes_objects_(boxes_objects) {}

  // The monitor's word for a value of the batch.
  Value Import(const Batch& batch, Value value) {
    return NeedsEntry(value) ? ImportEntry(batch, value) : value;
  }
  bool NeedsEntry(Value value) const {
    return value.kind() == Value::Kind::kBatchText ||
           (boxes_objects_ && value.kind() == Value::Kind::kObject);
  }
  // The same for a value that has become garbage. If it is an object, its next life is another
  // value.
  Value ImportGarbage(const Batch& batch, Value value);

  Value Text(std::string_view text);
  // None if it would have more than 256 members, counting those of the tuples within it.
  Value Tuple(std::span<const Value> members);

  std::string Spell(Value value) const;

  size_t size() const { return entries_.size() - free_.size(); }

  // When a sweep is due, the owner marks each value that it holds, and then sweeps.
  bool SweepIsDue() const { return size() >= sweep_at_; }
  void Mark(Value value);
  void Sweep();

 private:
  static constexpr uint32_t kNoEntry = ~uint32_t{0};
  static constexpr size_t kLeastSweep = 1024;
  static constexpr size_t kMaxWeight = 256;

  enum class Type : uint8_t { kFree, kText, kTuple, kObject };

  struct Entry {
    std::string bytes;         // The text, or the words of the members or of the object.
    uint32_t next = kNoEntry;  // With the same key.
    uint16_t weight = 1;       // For a tuple, its members at all depths.
    Type type = Type::kFree;
    bool marked = false;
  };

  // The key is an object, or is made from a hash of the bytes.
  struct Row {
    Value key;
    uint32_t entry = 0;
  };

  static Value KeyOf(uint64_t hash) { return Value::Pooled(hash); }
  Value ImportEntry(const Batch& batch, Value value);
  Value Intern(Type type, Value key, std::string_view bytes);
  uint32_t Add(Type type, std::string_view bytes);
  static std::vector<Value> Words(const Entry& entry);

  bool boxes_objects_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> free_;
  ValueTable<Row> index_;
  size_t sweep_at_ = kLeastSweep;
  size_t marks_ = 0;
};

}  // namespace runvow
