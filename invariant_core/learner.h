// Keeps the invariants of one shard up to date.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "events/batch.h"
#include "events/column.h"
#include "invariant_core/invariant.h"

namespace runvow {

// A sample that broke its invariant.
struct Relaxation {
  uint32_t sample = 0;  // Its index in the batch.
  Mask before;
  Mask after;
  uint64_t samples = 0;
};

class Learner {
 public:
  // Relaxations are reported if their drop is above `threshold`.
  explicit Learner(double threshold) : threshold_(threshold) {}

  // The index of the invariant with this location key, which is made if it is new.
  uint32_t IndexOf(const std::string& key);

  // Takes the samples whose indices are in `chosen`. `index_of_site` holds IndexOf()'s answers.
  void Consume(const Samples& samples, std::span<const uint32_t> chosen,
               std::span<const uint32_t> index_of_site, std::vector<Relaxation>& out);

  void Count(uint32_t index, uint64_t held_back) { invariants_[index].samples += held_back; }

 private:
  void Relax(Invariant& invariant, uint64_t value, uint32_t sample,
             std::vector<Relaxation>& out) const;

  double threshold_;
  absl::flat_hash_map<std::string, uint32_t> index_of_key_;
  Column<Invariant> invariants_;
};

}  // namespace runvow
