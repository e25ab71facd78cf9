// A stream, and the interface through which its batches reach an engine, a server or a file.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "events/batch.h"

namespace runvow {

// One process or one trace file.
struct StreamInfo {
  enum class Origin : uint8_t {
    kTrace,    // The whole truth about every property.
    kProgram,  // Watches the properties in `watched`, and those for which it defines a site.
  };

  std::string name;  // For people.
  Origin origin = Origin::kTrace;
  std::string service;
  std::string release;
  int64_t started = 0;  // Nanoseconds since 1970, or 0. Tells processes of one name apart.
  std::vector<std::string> watched;
  std::vector<std::string> unwatched;  // Asked for, but the probe could not follow them.
};

// One thread at a time may use a sink. Its last batch is the one with an end.
class StreamSink {
 public:
  virtual ~StreamSink() = default;

  // May wait for room. After an error the stream is over, and counts as broken.
  virtual absl::Status Push(BatchPtr batch) = 0;

  // How often it has lost batches that it had taken. A filter at the source must then start afresh.
  virtual uint64_t Losses() const { return 0; }
};

// Outlives its sinks.
class Destination {
 public:
  virtual ~Destination() = default;

  virtual std::unique_ptr<StreamSink> Open(const StreamInfo& info) = 0;

  // Waits until all that was pushed has arrived, or says what has not.
  virtual absl::Status Drain() = 0;
};

}  // namespace runvow
