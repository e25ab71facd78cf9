// Batches to and from their wire form.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "events/batch.h"
#include "events/stream.h"
#include "proto/runvow.pb.h"

namespace runvow {

inline constexpr uint32_t kWireVersion = 1;
inline constexpr int kMaxMessageBytes = 4 << 20;
inline constexpr int kMaxBatchEvents = 1 << 18;

void Encode(const Location& location, v1::Location& out);
Location Decode(const v1::Location& location);

v1::End Encode(std::optional<EndReason> end);
std::optional<EndReason> Decode(v1::End end);

void Encode(const StreamInfo& info, v1::Stream& out);
absl::StatusOr<StreamInfo> Decode(const v1::Stream& stream);

// Overwrites `out`, whose memory is used again. The caller sets the sequence number.
void Encode(const Batch& batch, v1::Batch& out);

// Decodes the batches of one stream, in order. It trusts nothing in them.
class BatchDecoder {
 public:
  // An error names the part at fault. The stream cannot go on after one.
  absl::StatusOr<BatchPtr> Decode(const v1::Batch& in);

 private:
  static constexpr uint32_t kSampleSite = ~uint32_t{0};

  absl::Status DecodeSite(const v1::Site& in, Batch& out);
  absl::Status DecodeEvents(const v1::Events& in, Batch& out) const;
  absl::Status DecodeSamples(const v1::Batch& in, Batch& out) const;
  bool IsSampleSite(uint32_t site) const {
    return site < arities_.size() && arities_[site] == kSampleSite;
  }

  std::vector<uint32_t> arities_;  // By site, or kSampleSite.
};

}  // namespace runvow
