// A file that holds the batches of a run, in their order. docs/recordings.md gives the format.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "events/stream.h"
#include "events/vocabulary.h"
#include "store/input.h"

namespace runvow {

inline constexpr std::string_view kRecordingMagic = "\x89runvow\n";

// How the recorded run was checked.
struct RecordingHeader {
  std::vector<SpecSource> specs;
  double threshold = 1;
};

// Writes each batch to the file, which only its owner can read, and passes it on to `next`. If a
// write fails, batches are still passed on, and Drain() gives the error. For one thread.
absl::StatusOr<std::unique_ptr<Destination>> Record(const std::string& path,
                                                    const RecordingHeader& header,
                                                    Destination& next);

// Call these two in turn, on input that starts with kRecordingMagic. After an error, all that came
// before it has been replayed, and the streams that were open have ended as broken.
absl::StatusOr<RecordingHeader> ReadRecordingHeader(Input& input);
absl::Status Replay(Input& input, Destination& destination);

}  // namespace runvow
