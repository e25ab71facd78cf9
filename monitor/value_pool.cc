#include "monitor/value_pool.h"

#include <algorithm>
#include <cstring>

namespace runvow {
namespace {

std::string_view BytesOf(std::span<const Value> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

}  // namespace

Value ValuePool::ImportEntry(const Batch& batch, Value value) {
  if (value.kind() == Value::Kind::kObject) {
    return Intern(Type::kObject, value, BytesOf({&value, 1}));
  }
  return Intern(Type::kText, KeyOf(batch.Fingerprint(value)), batch.TextOf(value));
}

Value ValuePool::ImportGarbage(const Batch& batch, Value value) {
  const Value imported = Import(batch, value);
  if (value.kind() == Value::Kind::kObject && boxes_objects_) index_.Erase(index_.Seek(value));
  return imported;
}

Value ValuePool::Text(std::string_view text) {
  const Value value = Value::Inline(text);
  return value.is_none() ? Intern(Type::kText, KeyOf(StableHash(text)), text) : value;
}

Value ValuePool::Tuple(std::span<const Value> members) {
  size_t weight = 0;
  for (const Value member : members) {
    weight += member.kind() == Value::Kind::kPooled ? entries_[member.payload()].weight : 1;
  }
  if (weight > kMaxWeight) return {};
  const Value tuple = Intern(Type::kTuple, KeyOf(StableHash(BytesOf(members))), BytesOf(members));
  entries_[tuple.payload()].weight = weight;
  return tuple;
}

Value ValuePool::Intern(Type type, Value key, std::string_view bytes) {
  Row& row = index_.Seek(key);
  if (row.key.is_none()) return Value::Pooled(index_.Insert({key, Add(type, bytes)}).entry);
  for (uint32_t at = row.entry; at != kNoEntry; at = entries_[at].next) {
    if (entries_[at].type == type && entries_[at].bytes == bytes) return Value::Pooled(at);
  }
  const uint32_t added = Add(type, bytes);
  entries_[added].next = std::exchange(row.entry, added);
  return Value::Pooled(added);
}

uint32_t ValuePool::Add(Type type, std::string_view bytes) {
  if (free_.empty()) {
    free_.push_back(entries_.size());
    entries_.emplace_back();
  }
  const uint32_t index = free_.back();
  free_.pop_back();
  Entry& entry = entries_[index];
  entry.bytes = bytes;
  entry.next = kNoEntry;
  entry.weight = 1;
  entry.type = type;
  return index;
}

std::vector<Value> ValuePool::Words(const Entry& entry) {
  std::vector<Value> words(entry.bytes.size() / sizeof(Value));
  std::memcpy(static_cast<void*>(words.data()), entry.bytes.data(), entry.bytes.size());
  return words;
}

std::string ValuePool::Spell(Value value) const {
  std::string text;
  if (value.kind() != Value::Kind::kPooled) {
    value.AppendTo(text);
    return text;
  }
  const Entry& entry = entries_[value.payload()];
  if (entry.type == Type::kText) return entry.bytes;
  if (entry.type == Type::kObject) return Spell(Words(entry)[0]);
  for (const Value member : Words(entry)) text += (text.empty() ? "(" : ", ") + Spell(member);
  return text + ")";
}

void ValuePool::Mark(Value value) {
  ++marks_;
  if (value.kind() != Value::Kind::kPooled) return;
  Entry& entry = entries_[value.payload()];
  if (std::exchange(entry.marked, true) || entry.type != Type::kTuple) return;
  for (const Value member : Words(entry)) Mark(member);
}

void ValuePool::Sweep() {
  index_.Rebuild([&](Row& row) {
    for (uint32_t* link = &row.entry; *link != kNoEntry;) {
      Entry& entry = entries_[*link];
      if (entry.marked) {
        link = &entry.next;
      } else {
        *link = entry.next;
      }
    }
    return row.entry == kNoEntry;
  });
  for (uint32_t index = 0; index < entries_.size(); ++index) {
    Entry& entry = entries_[index];
    if (std::exchange(entry.marked, false) || entry.type == Type::kFree) continue;
    entry.type = Type::kFree;
    free_.push_back(index);
  }
  // The next sweep comes once new entries have paid for the work of this one.
  sweep_at_ =
      size() + std::max({kLeastSweep, size(), std::exchange(marks_, 0) / 4, entries_.size() / 4});
}

}  // namespace runvow
