// A text trace or a recording that is named on the command line.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "events/stream.h"
#include "events/vocabulary.h"
#include "store/input.h"
#include "store/recording.h"

namespace runvow {

// Errors name the file.
class TraceFile {
 public:
  static absl::StatusOr<std::unique_ptr<TraceFile>> Open(const std::string& path);

  // Set for a recording.
  const std::optional<RecordingHeader>& header() const { return header_; }

  // With `shows_progress`, a long read draws a bar if standard error is a terminal.
  absl::Status Read(const Vocabulary& vocabulary, Destination& destination, bool shows_progress);

 private:
  explicit TraceFile(std::string path) : path_(std::move(path)) {}
  absl::Status Inspect();

  const std::string path_;
  ReadPosition position_;
  std::unique_ptr<Input> input_;
  std::optional<RecordingHeader> header_;
};

}  // namespace runvow
