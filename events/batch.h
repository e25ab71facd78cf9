// The unit in which events move. A batch is immutable once it has been handed on.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "events/column.h"
#include "events/site.h"
#include "events/value.h"

namespace runvow {

// A break in a stream. Objects from before it are no longer judged.
struct Epoch {
  enum class Reason : uint8_t { kLoss, kFork, kReload, kRestart };

  Reason reason = Reason::kLoss;
  uint64_t lost = 0;     // Events and samples known to be missing. A loss of unknown size has 0.
  uint64_t skipped = 0;  // Events that were numbered but are not in this stream.

  friend bool operator==(const Epoch&, const Epoch&) = default;
};

// Only kExit fails the obligations that are still open.
enum class EndReason : uint8_t { kExit, kExec, kSignal, kBroken };

struct Marker {
  enum class Kind : uint8_t { kTestBegin, kTestEnd };

  Kind kind = Kind::kTestBegin;
  uint32_t position = 0;  // How many events of the batch come before it.
  std::string test;

  friend bool operator==(const Marker&, const Marker&) = default;
};

// Sampled values, for invariants. An optional column is empty or as long as `sites`.
struct Samples {
  Column<uint32_t> sites;
  Column<int64_t> values;
  // Optional. How many samples this one stands for: itself, and those before it that a filter
  // held back because they could not change the mask. Without the column, 1.
  Column<uint64_t> counts;
  // Optional. How many events of the batch come before it. Without the column, all.
  Column<uint32_t> positions;
};

// Samples that a filter held back after the last one that it sent.
struct HeldBack {
  uint32_t site = 0;
  uint64_t count = 0;

  friend bool operator==(const HeldBack&, const HeldBack&) = default;
};

// The parts take effect in the order in which they are declared.
struct Batch {
  struct Text {
    uint64_t hash;
    uint32_t offset;
    uint32_t size;
  };

  std::optional<Epoch> epoch;
  std::vector<Site> new_sites;

  // One entry for each event.
  Column<uint32_t> sites;
  Column<uint32_t> starts;   // Where its values begin in `values`.
  Column<uint32_t> threads;  // Optional.
  Column<int64_t> times;     // Optional. Nanoseconds since 1970.

  Column<Value> values;
  Column<Text> texts;
  std::string text_bytes;

  Samples samples;
  std::vector<Marker> markers;
  std::vector<HeldBack> held_back;
  std::optional<EndReason> end;

  size_t size() const { return sites.size(); }
  // With those that a filter held back.
  uint64_t SampleCount() const;

  // Starts an event. Its values are those appended to `values` until the next one starts.
  void AddEvent(uint32_t site) {
    sites.push_back(site);
    starts.push_back(static_cast<uint32_t>(values.size()));
  }
  std::span<const Value> ValuesOf(size_t event) const;

  // Each returns the one encoding of its argument, and keeps the text if no word can hold it.
  Value EncodeText(std::string_view text);
  Value EncodeLongText(std::string_view text);  // For text that Value::Inline() does not take.
  Value EncodeInteger(int64_t number) {
    return Value::FitsInteger(number) ? Value::Integer(number) : EncodeText(std::to_string(number));
  }
  Value EncodeObject(uint64_t address);

  std::string_view TextOf(Value value) const {
    const Text& text = texts[value.payload()];
    return {text_bytes.data() + text.offset, text.size};
  }
  void AppendSpelling(Value value, std::string& out) const;

  // Equal for equal values of any two batches.
  uint64_t Fingerprint(Value value) const {
    return value.kind() == Value::Kind::kBatchText ? texts[value.payload()].hash : value.word();
  }
};

using BatchPtr = std::shared_ptr<const Batch>;

// The last batch of a stream that was cut short, with `lost` events known to be missing.
BatchPtr BrokenEnd(uint64_t lost = 0);

}  // namespace runvow
