#include "monitor/collection.h"

namespace runvow {

bool operator==(const Datum& a, const Datum& b) {
  return a.value == b.value && SameMembers(a.collection, b.collection);
}

size_t SizeOf(const CollectionPtr& collection) {
  if (collection == nullptr) return 0;
  return std::visit([](const auto& members) { return members.size(); }, collection->members);
}

bool SameMembers(const CollectionPtr& a, const CollectionPtr& b) {
  if (a == b) return true;
  return SizeOf(a) == SizeOf(b) && (SizeOf(a) == 0 || a->members == b->members);
}

bool Contains(const CollectionPtr& collection, Value value) {
  if (collection == nullptr) return false;
  if (const auto* set = std::get_if<Collection::Set>(&collection->members)) {
    return set->contains(value);
  }
  if (const auto* map = std::get_if<Collection::Map>(&collection->members)) {
    return map->contains(value);
  }
  return AnyMember(collection, [&](Value member) { return member == value; });
}

void MarkMembers(const CollectionPtr& collection, ValuePool& pool) {
  if (collection == nullptr) return;
  AnyMember(collection, [&](Value member) {
    pool.Mark(member);
    return false;
  });
  if (const auto* map = std::get_if<Collection::Map>(&collection->members)) {
    for (const auto& [key, entry] : *map) {
      pool.Mark(entry.value);
      MarkMembers(entry.collection, pool);
    }
  }
}

}  // namespace runvow
