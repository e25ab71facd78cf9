#include "monitor/slice_store.h"

#include <algorithm>

namespace runvow {

SliceStore::SliceStore(const Plan& plan)
    : plan_(plan),
      lists_(plan.lists.size()),
      root_bit_(!plan.lists.empty() && plan.lists.back().variable == plan.root() ? 1U << plan.root()
                                                                                 : 0),
      stride_(plan.root() + (root_bit_ == 0 ? 0 : 1)),
      objects_(1, Object{}),
      heads_(lists_, kNoSlice),
      slices_(2, Slice{}),
      links_(2 * stride_, Link{}),
      configurations_(plan.has_data ? 2 : 0),
      index_(0, ByKey{this}, ByKey{this}) {
  for (uint32_t variable = 0; variable <= plan.root() + 1; ++variable) {
    first_list_.push_back(std::ranges::count_if(
        plan.lists, [&](const SliceList& list) { return list.variable < variable; }));
  }
}

ObjectId SliceStore::Intern(Value value) {
  if (const ObjectId known = Lookup(value); known != kNoObject) return known;
  ObjectId id = objects_.size();
  if (free_objects_.empty()) {
    *Extend(objects_, 1) = {.value = value};
    std::fill_n(Extend(heads_, lists_), lists_, kNoSlice);
  } else {
    id = free_objects_.back();
    free_objects_.pop_back();
    objects_[id] = {.value = value};
  }
  living_.Insert({value, id});
  return id;
}

void SliceStore::Kill(ObjectId id) {
  living_.Erase(living_.Seek(objects_[id].value));
  objects_[id].dead = true;
}

void SliceStore::LetGo(ObjectId id) {
  if (--objects_[id].holds > 0) return;
  if (!objects_[id].dead) Kill(id);
  objects_[id].value = Value();
  free_objects_.push_back(id);
}

SliceId SliceStore::Find(const Key& key, VarMask mask) const {
  if (mask == 0) return kEmptySlice;
  for (VarMask rest = mask; rest != 0; rest &= rest - 1) {
    const SliceId favourite = objects_[key.objects[std::countr_zero(rest)]].favourite;
    if (slices_[favourite].bound != mask) continue;
    bool same = true;
    ForEachBit(mask, [&](uint32_t v) { same &= link(favourite, v).object == key.objects[v]; });
    if (same) return favourite;
  }
  if (index_.empty()) return kNoSlice;
  const auto found = index_.find(key.Restricted(mask));
  return found == index_.end() ? kNoSlice : *found;
}

SliceId SliceStore::Largest(const Key& key) const {
  for (const VarMask mask : plan_.masks) {
    if (!Within(mask, key.bound)) continue;
    const SliceId id = Find(key, mask);
    if (id != kNoSlice && !slices_[id].newborn) return id;
  }
  return kEmptySlice;
}

SliceId SliceStore::Add(const Key& key, const Slice& slice, PatternMask sensitive) {
  SliceId id = slices_.size();
  if (free_slices_.empty()) {
    *Extend(slices_, 1) = slice;
    Extend(links_, stride_);
    if (plan_.has_data) configurations_.emplace_back();
  } else {
    id = free_slices_.back();
    free_slices_.pop_back();
    slices_[id] = slice;
  }
  slices_[id].bound = key.bound;
  Object* vacant = nullptr;
  ForEachBit(Listed(id), [&](uint32_t variable) {
    const ObjectId held = variable == plan_.root() ? kNoObject : key.objects[variable];
    link(id, variable).object = held;
    Enlist(id, variable, ChooseList(variable, key.bound, sensitive));
    if (held == kNoObject) return;
    Hold(held);
    if (objects_[held].favourite == kNoSlice) vacant = &objects_[held];
  });
  slices_[id].indexed = vacant == nullptr;
  if (vacant == nullptr) {
    index_.insert(id);
  } else {
    vacant->favourite = id;
  }
  return id;
}

void SliceStore::Remove(SliceId id) {
  if (slices_[id].indexed) index_.erase(id);
  ForEachBit(Listed(id), [&](uint32_t variable) {
    Delist(id, variable);
    const ObjectId held = link(id, variable).object;
    if (held == kNoObject) return;
    if (objects_[held].favourite == id) objects_[held].favourite = kNoSlice;
    LetGo(held);
  });
  slices_[id] = {};
  if (plan_.has_data) configurations_[id].clear();
  free_slices_.push_back(id);
}

uint32_t SliceStore::ChooseList(uint32_t variable, VarMask bound, PatternMask sensitive) const {
  const PatternMask wanted = sensitive & plan_.finds[variable][bound];
  uint32_t list = first_list_[variable];
  while (!Within(wanted, plan_.lists[list].patterns)) ++list;
  return list;
}

void SliceStore::Relist(SliceId id, PatternMask sensitive) {
  ForEachBit(Listed(id), [&](uint32_t variable) {
    const uint32_t list = ChooseList(variable, slices_[id].bound, sensitive);
    if (list == link(id, variable).list) return;
    Delist(id, variable);
    Enlist(id, variable, list);
  });
}

void SliceStore::Enlist(SliceId id, uint32_t variable, uint32_t list) {
  Link& own = link(id, variable);
  own.list = list;
  own.previous = kNoSlice;
  own.next = std::exchange(heads_[own.object * lists_ + list], id);
  link(own.next, variable).previous = id;  // kNoSlice has links too, which nothing reads.
}

void SliceStore::Delist(SliceId id, uint32_t variable) {
  const Link& own = link(id, variable);
  (own.previous == kNoSlice ? heads_[own.object * lists_ + own.list]
                            : link(own.previous, variable).next) = own.next;
  link(own.next, variable).previous = own.previous;
}

void SliceStore::MarkValues(ValuePool& pool) const {
  for (const Object& object : objects_) pool.Mark(object.value);
  for (const Configurations& configurations : configurations_) {
    for (const Configuration& configuration : configurations) {
      for (const Value value : configuration.scalars) pool.Mark(value);
      for (const CollectionPtr& collection : configuration.collections) {
        MarkMembers(collection, pool);
      }
    }
  }
}

}  // namespace runvow
