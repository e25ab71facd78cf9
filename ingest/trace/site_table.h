// The sites of a text trace: one for each name and number of values.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "events/site.h"
#include "events/value_text.h"
#include "events/vocabulary.h"

namespace runvow {

inline constexpr size_t kMaxTraceNames = 65536;

// Thread-safe.
class SiteTable {
 public:
  explicit SiteTable(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  // Fails if the spec or the limits do not allow such an event.
  absl::StatusOr<uint32_t> Intern(std::string_view name, size_t arity);

  // The sites that it has not given out before.
  std::vector<Site> TakeNew();

  // Says why not, unless some property uses one of the sites.
  absl::Status RequireUsed();

 private:
  const Vocabulary& vocabulary_;
  std::mutex mutex_;
  absl::flat_hash_map<std::pair<std::string, size_t>, uint32_t> ids_;
  std::vector<Site> sites_;
  size_t taken_ = 0;
};

// Spares one thread the table's lock.
class SiteCache {
 public:
  static constexpr uint32_t kMiss = ~uint32_t{0};

  explicit SiteCache(SiteTable& table) : table_(table) {}

  absl::StatusOr<uint32_t> Intern(std::string_view name, size_t arity);

  // kMiss unless Intern() has had the name. At least 16 bytes must be readable at `name`.
  [[gnu::always_inline]] uint32_t Find(const char* name, size_t size, size_t arity) const {
    const Entry wanted = Describe(name, size, arity);
    for (size_t at = Home(wanted);; at = (at + 1) % kEntries) {
      const Entry& entry = entries_[at];
      const uint64_t differences = (entry.start[0] ^ wanted.start[0]) |
                                   (entry.start[1] ^ wanted.start[1]) |
                                   (entry.shape ^ wanted.shape);
      if (differences == 0 && (size <= kDescribed || *names_[at] == std::string_view(name, size)))
          [[likely]] {
        return entry.site;
      }
      if (entry.site == kMiss) return kMiss;
    }
  }

 private:
  static constexpr int kEntryBits = 9;
  static constexpr size_t kEntries = 1 << kEntryBits;
  static constexpr size_t kDescribed = 16;  // Bytes of a name that an entry holds.

  struct Entry {
    std::array<uint64_t, 2> start{};
    uint64_t shape = ~uint64_t{0};
    uint32_t site = kMiss;
  };

  static Entry Describe(const char* name, size_t size, size_t arity) {
    return {LoadBytes(name, std::min(size, kDescribed)), size << 32 | arity};
  }
  static size_t Home(const Entry& entry) {
    return (entry.start[0] + 3 * entry.start[1]) * 0x9e3779b97f4a7c15 >> (64 - kEntryBits);
  }

  SiteTable& table_;
  std::array<Entry, kEntries> entries_;
  std::array<const std::string*, kEntries> names_{};
  absl::node_hash_map<std::pair<std::string, size_t>, uint32_t> known_;
};

}  // namespace runvow
