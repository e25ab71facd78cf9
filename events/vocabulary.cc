#include "events/vocabulary.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "events/site.h"
#include "events/status.h"

namespace runvow {
namespace {

// Insertions, deletions, replacements and swaps of neighbours, whatever the case.
size_t EditDistance(std::string a, std::string b) {
  absl::AsciiStrToLower(&a);
  absl::AsciiStrToLower(&b);
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string Grouped(uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", Grouped(number / 1000), number % 1000);
}

}  // namespace

Vocabulary::Vocabulary() : events_{{std::string(kGarbageEvent), 1}} {}

void Vocabulary::Add(const EventName& event) {
  const EventName* known = Find(event.name);
  if (known == nullptr || known->name != event.name) events_.push_back(event);
}

const EventName* Vocabulary::Find(std::string_view name) const {
  const EventName* alike = nullptr;
  int alikes = 0;
  for (const EventName& event : events_) {
    if (event.name == name) return &event;
    if (absl::EqualsIgnoreCase(event.name, {name.data(), name.size()})) {
      alike = &event;
      ++alikes;
    }
  }
  return alikes == 1 ? alike : nullptr;
}

absl::Status Vocabulary::CheckArity(std::string_view name, size_t arity) const {
  const EventName* event = Find(name);
  if (event == nullptr || event->arity == arity) return absl::OkStatus();
  return Invalid("'{}' takes {}, but has {} here", event->name, Counted(event->arity, "value"),
                 arity);
}

std::string Vocabulary::Suggest(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(events_.size());
  for (const EventName& event : events_) names.push_back(event.name);
  return ClosestName(name, names);
}

std::string ClosestName(std::string_view name, std::span<const std::string> candidates) {
  std::string closest;
  size_t bound = std::min<size_t>(name.size() / 3, 2) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = EditDistance(std::string(name), candidate);
    if (distance < bound) {
      bound = distance;
      closest = candidate;
    }
  }
  return closest;
}

std::string Counted(uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : plural);
}

}  // namespace runvow
