// Decides when a failed slice is reported, and under which binding.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "events/slice.h"
#include "monitor/domains.h"
#include "monitor/slice_store.h"
#include "monitor/value_pool.h"

namespace runvow {

// A slice that binds only some variables counts once a full binding has it: a witness. Until then
// it waits here, and is tried again with each value that enters a domain.
class Judge {
 public:
  // What was known when a slice failed.
  struct Evidence {
    std::string error;
    Binding variables;
    uint32_t opened_at = kNoSite;
  };

  Judge(const Plan& plan, SliceStore& store, Domains& domains, const ValuePool& pool)
      : plan_(plan), store_(store), domains_(domains), pool_(pool) {}

  // Marks the slice as failed. It is reported by Hear().
  void Accuse(SliceId id, Evidence evidence);
  // For a copy of an accused slice.
  void Inherit(SliceId copy, SliceId source) { Accuse(copy, Evidence(waiting_.at(source))); }

  // Reports and settles the slice if it has a witness that extends `partial`. The store must be
  // closed under joins. `index` is the event's in its batch.
  void Hear(SliceId id, const Key& partial, std::optional<uint32_t> index,
            std::vector<Breach>& out);

  // The accused slices that have no witness yet and do not bind `variable`.
  std::vector<SliceId> WaitingFor(uint32_t variable) const;

  Binding Spell(const Key& key) const;

  // False once an error was reported.
  bool decided() const { return decided_; }

 private:
  Truth FindWitness(SliceId id, const Key& partial);

  const Plan& plan_;
  SliceStore& store_;
  Domains& domains_;
  const ValuePool& pool_;
  absl::flat_hash_map<SliceId, Evidence> waiting_;
  absl::flat_hash_set<std::pair<Key, bool>>
      reported_;  // Partial bindings, and whether for an error.
  bool decided_ = true;
};

}  // namespace runvow
