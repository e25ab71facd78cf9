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

  // kMiss unless Intern() has had the name. kTextPadding bytes after it must be readable.
  uint32_t Find(const char* name, size_t size, size_t arity) const {
    const Entry wanted = Describe(name, size, arity);
    for (size_t at = Home(wanted); entries_[at].site != kMiss; at = (at + 1) % kEntries) {
      const Entry& entry = entries_[at];
      if (((entry.head ^ wanted.head) | (entry.tail ^ wanted.tail) |
           (entry.shape ^ wanted.shape)) != 0)
        continue;
      if (size <= kDescribed || *entry.name == std::string_view(name, size)) return entry.site;
    }
    return kMiss;
  }

 private:
  static constexpr int kEntryBits = 9;
  static constexpr size_t kEntries = 1 << kEntryBits;
  static constexpr size_t kDescribed = 16;  // Bytes of a name that an entry holds.

  struct Entry {
    uint64_t head = 0;
    uint64_t tail = 0;
    uint64_t shape = 0;
    const std::string* name = nullptr;
    uint32_t site = kMiss;
  };

  static Entry Describe(const char* name, size_t size, size_t arity) {
    const size_t head = std::min<size_t>(size, 8);
    return {LoadBytes(name, head), LoadBytes(name + head, std::min<size_t>(size - head, 8)),
            size << 32 | arity};
  }
  static size_t Home(const Entry& entry) {
    return (entry.head + 3 * entry.tail) * 0x9e3779b97f4a7c15 >> (64 - kEntryBits);
  }

  SiteTable& table_;
  std::array<Entry, kEntries> entries_;
  absl::node_hash_map<std::pair<std::string, size_t>, uint32_t> known_;
};

}  // namespace runvow
