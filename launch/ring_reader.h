// Turns the records of one ring into batches. It trusts nothing there: the program may overwrite
// it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "events/batch.h"
#include "launch/sources.h"
#include "probes/ring/layout.h"

namespace runvow {

class RingReader {
 public:
  RingReader(ring::Ring& ring, Sources& sources);

  // The next batch, or null if nothing is ready. `abandoned` says that no writer is left.
  absl::StatusOr<BatchPtr> Read(bool abandoned);
  // Whether the last Read() left records that were ready.
  bool has_more() const { return has_more_; }

  // Takes the filter's counts. They go into the batch that ends the records which came before.
  void CountSamples();
  void ResetFilters();

  // The stream's last batch, once all has been read.
  BatchPtr End(EndReason reason);

 private:
  static constexpr uint32_t kUndefined = ~uint32_t{0};

  struct EventSite {
    uint32_t index = kUndefined;  // In the stream.
    uint32_t arity = 0;
  };
  struct SampleSite {
    uint32_t index = kUndefined;
    bool has_cell = false;
    uint64_t relayed = 0;  // Samples that batches have accounted for.
    uint64_t counted = 0;
  };

  class Cursor;

  // Returns false if the batch must end with this record.
  bool TakeRare(ring::Header header, Cursor& cursor, Batch& batch);
  void TakeSite(ring::Header header, Cursor& cursor, Batch& batch);
  void TakeSample(ring::Header header, Cursor& cursor, Batch& batch);
  bool WriterIsDead(ring::Header header, uint64_t position);
  void AddCounts(Batch& batch);
  void Release(uint64_t position);

  ring::Ring& ring_;
  Sources& sources_;
  const bool shares_pids_;
  uint64_t head_ = 0;
  uint64_t lost_ = 0;
  bool has_more_ = false;
  std::optional<Epoch> epoch_;  // That the next batch starts.
  std::optional<uint64_t> blocked_at_;
  std::optional<uint64_t> counts_after_;  // No record from before the counts lies past this.
  uint32_t sites_ = 0;
  std::vector<EventSite> event_sites_;  // By the probe's numbers.
  std::vector<SampleSite> sample_sites_;
};

}  // namespace runvow
