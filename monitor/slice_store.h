// The stored slices of one property, and the objects that they bind.
//
// A stored slice binds some of the quantified variables. It stands for each full binding that
// extends it and no larger stored slice. That is well defined because the monitor keeps the store
// closed under joins: with two slices that agree, it holds their union too.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "events/column.h"
#include "events/slice.h"
#include "language/plan.h"
#include "monitor/stepper.h"
#include "monitor/value_table.h"

namespace runvow {

using ObjectId = uint32_t;
using SliceId = uint32_t;
inline constexpr ObjectId kNoObject = 0;
inline constexpr SliceId kNoSlice = 0;
inline constexpr SliceId kEmptySlice = 1;  // Binds nothing, and is always there.

// A binding of some variables. The others have kNoObject.
struct Key {
  std::array<ObjectId, kMaxQuantified> objects{};
  VarMask bound = 0;

  void Bind(uint32_t variable, ObjectId object) {
    objects[variable] = object;
    bound |= 1U << variable;
  }
  Key Restricted(VarMask mask) const {
    Key key;
    ForEachBit(mask & bound, [&](uint32_t variable) { key.Bind(variable, objects[variable]); });
    return key;
  }
  bool Agrees(const Key& other) const {
    bool agrees = true;
    ForEachBit(bound & other.bound, [&](uint32_t v) { agrees &= objects[v] == other.objects[v]; });
    return agrees;
  }
  // The two must agree.
  Key Joined(const Key& other) const {
    Key key = *this;
    ForEachBit(other.bound & ~bound,
               [&](uint32_t variable) { key.Bind(variable, other.objects[variable]); });
    return key;
  }

  friend bool operator==(const Key&, const Key&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Key& key) {
    return H::combine(std::move(state), key.objects);
  }
};

// One life of a value at a quantified position.
struct Object {
  Value value;
  uint32_t holds = 0;  // It is freed when the last one is let go.
  // Most objects are in few slices. So a slice is found through one of its objects whose place here
  // was vacant, and only the rest need the hash index.
  SliceId favourite = kNoSlice;
  uint8_t domains = 0;
  bool dead = false;
};

struct Slice {
  enum class Status : uint8_t {
    kFree,
    kUnborn,  // A late monitor has not seen its creation.
    kRunning,
    kAccused,  // It has failed, and is not reported yet.
    kSettled,  // Nothing more will be said of it.
  };

  PhaseId phase = Stepper::kStart;
  uint32_t opened_at = kNoSite;
  Trail trail;
  uint8_t bound = 0;
  uint8_t has = 0;  // The variables that a report of it names.
  uint8_t dead = 0;
  Status status = Status::kFree;
  bool touched = false;  // By the event under way,
  bool newborn = false;  // which also made it.
  bool indexed = false;  // In the hash index.

  bool is_moving() const { return status == Status::kUnborn || status == Status::kRunning; }
};

class SliceStore {
  struct LivingRow {
    Value key;
    ObjectId object = kNoObject;
  };

 public:
  // Valid until the store changes. A loop can keep it in registers.
  class View {
   public:
    explicit View(SliceStore& store)
        : living_(store.living_), heads_(store.heads_.data()), lists_(store.lists_) {}

    void Prefetch(uint64_t hash) const { living_.Prefetch(hash); }
    bool HasSlices(Value value, uint64_t hash, uint32_t list) const {
      const LivingRow& row = living_.Seek(value, hash);
      return !row.key.is_none() && heads_[row.object * lists_ + list] != kNoSlice;
    }

   private:
    ValueTable<LivingRow>::View living_;
    const SliceId* heads_;
    size_t lists_;
  };

  static uint64_t Hash(Value value) { return ValueTable<LivingRow>::Hash(value); }

  explicit SliceStore(const Plan& plan);
  SliceStore(const SliceStore&) = delete;
  SliceStore& operator=(const SliceStore&) = delete;

  // Objects. References last until the next Intern().
  Object& object(ObjectId id) { return objects_[id]; }
  ObjectId Lookup(Value value) {
    const LivingRow& row = living_.Seek(value);
    return row.key.is_none() ? kNoObject : row.object;
  }
  // If the object is new, nothing holds it yet.
  ObjectId Intern(Value value);
  // Its value no longer leads to it.
  void Kill(ObjectId id);
  void Hold(ObjectId id) { ++objects_[id].holds; }
  void LetGo(ObjectId id);

  // Slices. References last until the next Add().
  Slice& slice(SliceId id) { return slices_[id]; }
  Configurations& configurations(SliceId id) {
    return configurations_[id];
  }  // If the plan has data.
  SliceId end() const { return slices_.size(); }
  Key KeyOf(SliceId id) const {
    Key key{.bound = slices_[id].bound};
    ForEachBit(key.bound,
               [&](uint32_t variable) { key.objects[variable] = link(id, variable).object; });
    return key;
  }
  // The slice that binds just `mask`, as `key` does.
  SliceId Find(const Key& key, VarMask mask) const;
  // The slice that stands for `key`, leaving out newborn ones.
  SliceId Largest(const Key& key) const;

  // The key must be absent.
  SliceId Add(const Key& key, const Slice& slice, PatternMask sensitive);
  void Remove(SliceId id);
  // Moves it to the lists that these patterns visit.
  void Relist(SliceId id, PatternMask sensitive);

  // `object` is kNoObject for the root's lists. `visit` must not change any list.
  template <typename Visit>
  void ForEachIn(ObjectId object, uint32_t list, const Visit& visit) const {
    const uint32_t variable = plan_.lists[list].variable;
    for (SliceId id = heads_[object * lists_ + list]; id != kNoSlice;
         id = link(id, variable).next) {
      visit(id);
    }
  }
  // Every slice that binds `variable` to `object`.
  template <typename Visit>
  void ForEachHolding(ObjectId object, uint32_t variable, const Visit& visit) const {
    for (uint32_t list = first_list_[variable]; list < first_list_[variable + 1]; ++list) {
      ForEachIn(object, list, visit);
    }
  }

  size_t Footprint() const {
    return slices_.size() - free_slices_.size() + objects_.size() - free_objects_.size();
  }
  void MarkValues(ValuePool& pool) const;

 private:
  // A slice's object for one variable, and its place in that object's lists.
  struct Link {
    ObjectId object = kNoObject;
    uint32_t list = 0;
    SliceId previous = kNoSlice;
    SliceId next = kNoSlice;
  };

  // Lets the index hold ids and be searched by keys.
  struct ByKey {
    using is_transparent = void;
    const SliceStore* store;

    Key KeyOf(SliceId id) const { return store->KeyOf(id); }
    static Key KeyOf(const Key& key) { return key; }
    size_t operator()(const auto& slice) const { return absl::Hash<Key>()(KeyOf(slice)); }
    bool operator()(const auto& a, const auto& b) const { return KeyOf(a) == KeyOf(b); }
  };

  Link& link(SliceId id, uint32_t variable) { return links_[id * stride_ + variable]; }
  const Link& link(SliceId id, uint32_t variable) const { return links_[id * stride_ + variable]; }
  VarMask Listed(SliceId id) const {
    return slices_[id].bound | (id == kEmptySlice ? 0 : root_bit_);
  }
  uint32_t ChooseList(uint32_t variable, VarMask bound, PatternMask sensitive) const;
  void Enlist(SliceId id, uint32_t variable, uint32_t list);
  void Delist(SliceId id, uint32_t variable);

  const Plan& plan_;
  const size_t lists_;
  const VarMask root_bit_;  // Zero if the root has no lists.
  const size_t stride_;
  std::vector<uint32_t> first_list_;  // By variable.

  ValueTable<LivingRow> living_;
  Column<Object> objects_;
  Column<SliceId> heads_;  // By object and list.
  std::vector<ObjectId> free_objects_;

  Column<Slice> slices_;
  Column<Link> links_;
  std::vector<Configurations> configurations_;
  absl::flat_hash_set<SliceId, ByKey, ByKey> index_;
  std::vector<SliceId> free_slices_;
};

}  // namespace runvow
