// The sets, queues and maps that a configuration holds.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "events/value.h"
#include "monitor/value_pool.h"

namespace runvow {

struct Collection;

// Copies share their members until one of them changes. Null is the empty collection of any type.
using CollectionPtr = std::shared_ptr<Collection>;

// A value, or else a collection.
struct Datum {
  Value value;
  CollectionPtr collection;

  friend bool operator==(const Datum& a, const Datum& b);
};

struct Collection {
  using Set = absl::flat_hash_set<Value>;
  using Queue = std::deque<Value>;
  using Map = absl::flat_hash_map<Value, Datum>;

  std::variant<Set, Queue, Map> members;
};

size_t SizeOf(const CollectionPtr& collection);
bool SameMembers(const CollectionPtr& a, const CollectionPtr& b);

// For a map, these see its keys.
bool Contains(const CollectionPtr& collection, Value value);

// Stops, and returns true, at the first member that `test` accepts.
template <typename Test>
bool AnyMember(const CollectionPtr& collection, const Test& test) {
  const auto any = [&]<typename Members>(const Members& members) {
    for (const auto& member : members) {
      if constexpr (std::is_same_v<Members, Collection::Map>) {
        if (test(member.first)) return true;
      } else if (test(member)) {
        return true;
      }
    }
    return false;
  };
  return collection != nullptr && std::visit(any, collection->members);
}

// Members that no copy shares, ready to change. Null if the collection is of another type.
template <typename Members>
Members* Writable(CollectionPtr& collection) {
  if (collection == nullptr) {
    collection = std::make_shared<Collection>(Collection{Members()});
  } else if (collection.use_count() > 1) {
    collection = std::make_shared<Collection>(*collection);
  }
  return std::get_if<Members>(&collection->members);
}

void MarkMembers(const CollectionPtr& collection, ValuePool& pool);

}  // namespace runvow
