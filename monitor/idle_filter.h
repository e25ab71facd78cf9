// Most events change no slice. This passes over those that a look at one list shows to be such, and
// fetches the objects of all events ahead of their use.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "monitor/monitor.h"
#include "monitor/slice_store.h"
#include "monitor/value_pool.h"

namespace runvow {

class IdleFilter {
 public:
  IdleFilter(const Plan& plan, SliceStore& store, ValuePool& pool);

  // Holds until this thread prepares another delivery, for any filter.
  void Prepare(const Delivery& delivery);

  // The first of the delivery's events from the `i`th on that may change something, or their count.
  size_t Next(size_t i) const;

 private:
  static constexpr uint32_t kNoList = ~uint32_t{0};

  // If `list` is set, the event can change no slices but those in this list of the object at
  // `position`.
  struct Shortcut {
    uint32_t position = 0;
    uint32_t other_position = 0;  // Of a second value that is worth fetching, or of the same.
    uint32_t list = kNoList;
  };

  struct Probe {
    Value value;
    uint64_t hash = 0;
    uint64_t other_hash = 0;
    uint32_t list = kNoList;
  };

  SliceStore& store_;
  ValuePool& pool_;
  std::array<Shortcut, kGarbageSymbol + 1> shortcuts_{};
  std::span<const Probe> probes_;  // More follow, to be fetched in vain.
};

}  // namespace runvow
