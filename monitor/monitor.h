// Judges one property on one stream, or on one shard's part of it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "events/batch.h"
#include "events/slice.h"
#include "language/spec.h"

namespace runvow {

// What a site's events are to one property: an index into Property::events, or one of these.
using Symbol = uint8_t;
inline constexpr Symbol kGarbageSymbol = kMaxPatterns;
inline constexpr Symbol kUnusedSymbol = kMaxPatterns + 1;

// `name` is spelled as in the spec's vocabulary.
Symbol SymbolOf(const Plan& plan, const EventName& name);

inline uint32_t ShardOf(uint64_t fingerprint, uint32_t shards) {
  return (Mix(fingerprint, 0xbf58476d1ce4e5b9) >> 32) * shards >> 32;
}

struct Delivery {
  const Batch& batch;
  std::span<const uint32_t> events;  // Indices into the batch, ascending. None is unused.
  std::span<const Symbol> symbols;   // By site.
  uint64_t first_event;              // The number, in its stream, of the batch's event 0.
};

struct MonitorOptions {
  // The monitor holds the slices whose value of the partition variable ShardOf() gives to `shard`.
  uint32_t shard = 0;
  uint32_t shards = 1;
  // It missed the stream's start, and judges only the slices whose creation it sees.
  bool late = false;
};

// For one thread. The plan must outlive it.
class Monitor {
 public:
  virtual ~Monitor() = default;

  virtual void Consume(const Delivery& delivery, std::vector<Breach>& out) = 0;

  // Gives what fails if the stream ends here. Returns false if evaluation
  // errors leave the verdict open.
  virtual bool Finish(std::vector<Breach>& out) = 0;

  // How many slices, objects and texts it stores.
  virtual size_t Footprint() const = 0;
};

// Whether a monitor that missed the stream's start can judge anything.
inline bool CanStartLate(const Plan& plan) { return plan.universal && plan.has_creation; }

std::unique_ptr<Monitor> MakeMonitor(const Plan& plan, const MonitorOptions& options);

}  // namespace runvow
