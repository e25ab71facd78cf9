// Writes one record to the process's ring. Any thread may, at any time.
#pragma once

#include <algorithm>
#include <cstring>

#include "probes/ring/process.h"

namespace runvow::ring {

uint32_t LookUpThread();

// The kernel's id of the calling thread.
inline uint32_t ThreadId(uint32_t generation) {
  // The thread that forks goes on under another id.
  [[gnu::tls_model("initial-exec")]] static thread_local uint64_t known = 0;
  if (known >> 32 != generation) [[unlikely]] {
    known = uint64_t{generation} << 32 | LookUpThread();
  }
  return static_cast<uint32_t>(known);
}

class RecordWriter {
 public:
  // Reserves the header and `payload` more words. If the ring is full, it waits while the relay
  // makes progress. Otherwise the record is dropped and counted.
  [[gnu::always_inline]] RecordWriter(Process& process, Header::Type type, uint32_t site,
                                      uint64_t payload)
      : process_(process),
        ring_(*process.ring),
        header_(type, std::min(payload, kMaxRecordWords) + 1,
                ThreadId(process.generation.load(std::memory_order_relaxed)), site),
        start_(ring_.tail.load(std::memory_order_relaxed)) {
    const bool lossless = ring_.lost.load(std::memory_order_relaxed) ==
                          ring_.announced.load(std::memory_order_acquire);
    if (!lossless || header_.words() > kMaxRecordWords || !TryReserve(ring_, start_, header_))
        [[unlikely]] {
      start_ = ReserveSlowly(process, header_);
    }
    next_ = start_ + 1;
  }

  // If so, call nothing else.
  bool dropped() const { return start_ == kDropped; }

  void Put(uint64_t word) { ring_.At(next_++).store(word, std::memory_order_relaxed); }

  static uint64_t WordsOf(const runvow_value& value) {
    if (value.kind == RUNVOW_TEXT) return 1 + WordsOfText(value.size);
    return IsNarrow(value) ? 1 : 2;
  }

  void Put(const runvow_value& value) {
    const auto tag =
        static_cast<uint64_t>(value.kind == RUNVOW_OBJECT ? Tag::kObject : Tag::kInteger);
    if (value.kind == RUNVOW_TEXT) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      PutText(reinterpret_cast<const char*>(value.bits), value.size);
    } else if (IsNarrow(value)) {
      Put(value.bits << kTagBits | tag);
    } else {
      Put(uint64_t{value.kind} << kTagBits | static_cast<uint64_t>(Tag::kWide));
      Put(value.bits);
    }
  }

  void Commit() {
    ring_.At(start_).store(header_.Committed(), std::memory_order_release);
    // Between its timed rounds, the relay is woken once in each quarter of the ring.
    if ((start_ ^ next_) >= kWords / 4) [[unlikely]] {
      WakeRelay(process_);
    }
  }

  static void CountLoss(Process& process) { ++process.ring->lost; }

 private:
  static constexpr uint64_t kDropped = ~uint64_t{0};

  static bool IsNarrow(const runvow_value& value) {
    return value.kind != RUNVOW_LARGE && static_cast<int64_t>(value.bits << kTagBits) >> kTagBits ==
                                             static_cast<int64_t>(value.bits);
  }

  void PutText(const char* text, uint64_t size) {
    Put(size << kTagBits | static_cast<uint64_t>(Tag::kText));
    for (uint64_t at = 0; at < size; at += sizeof(uint64_t)) {
      uint64_t word = 0;
      if (size - at >= sizeof word) {
        std::memcpy(&word, text + at, sizeof word);
      } else {
        for (uint64_t i = size; i-- > at;) word = word << 8 | static_cast<uint8_t>(text[i]);
      }
      Put(word);
    }
  }

  static bool TryReserve(Ring& ring, uint64_t position, Header header) {
    uint64_t free = ring.FreeMark(position);
    const uint64_t end = position + header.words();
    if (end > ring.limit.load(std::memory_order_acquire) ||
        !ring.At(position).compare_exchange_strong(free, header.word(),
                                                   std::memory_order_acq_rel)) {
      return false;
    }
    ring.tail.store(end, std::memory_order_relaxed);
    return true;
  }

  static uint64_t ReserveSlowly(Process& process, Header header);
  static uint64_t Search(Process& process, Header header);
  static void WakeRelay(Process& process);

  Process& process_;
  Ring& ring_;
  const Header header_;
  uint64_t start_;
  uint64_t next_;
};

}  // namespace runvow::ring
