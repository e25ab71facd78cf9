#include "ingest/trace/site_table.h"

#include <algorithm>

#include "events/status.h"

namespace runvow {

absl::StatusOr<uint32_t> SiteTable::Intern(std::string_view name, size_t arity) {
  if (name.empty()) return Invalid("this event has no name");
  if (name.size() > kMaxNameBytes) {
    return Invalid("an event's name has at most {} bytes", kMaxNameBytes);
  }
  if (name.find('\0') != std::string_view::npos) {
    return Invalid("this is not UTF-8 text: it has a zero byte");
  }
  if (arity > kMaxArity) return Invalid("an event has at most {} values", kMaxArity);
  const std::lock_guard lock(mutex_);
  std::pair key(std::string(name), arity);
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  RUNVOW_RETURN_IF_ERROR(vocabulary_.CheckArity(name, arity));
  // With other separators or odd spaces, the event would count as unused and its absence as a
  // fault.
  const std::string_view word = name.substr(
      0, std::min(name.find_first_of(arity == 0 ? ",;\t(| " : ",;\t(|"), name.find("\xc2\xa0")));
  if (word.size() < name.size() && vocabulary_.Find(word) != nullptr) {
    return Invalid(
        "'{0}' is not followed by this file's separator; write each line alike, such as {0},1",
        word);
  }
  if (sites_.size() == kMaxTraceNames) {
    return Invalid(
        "a trace has at most {} different events; does each line start with the event's name?",
        kMaxTraceNames);
  }
  sites_.push_back({.name = key.first, .arity = static_cast<uint32_t>(arity)});
  return ids_[std::move(key)] = sites_.size() - 1;
}

std::vector<Site> SiteTable::TakeNew() {
  const std::lock_guard lock(mutex_);
  const std::span fresh = std::span(sites_).subspan(std::exchange(taken_, sites_.size()));
  return {fresh.begin(), fresh.end()};
}

absl::Status SiteTable::RequireUsed() {
  const std::lock_guard lock(mutex_);
  if (sites_.empty()) return Invalid("it has no events");
  const auto is_used = [&](const Site& site) {
    const EventName* event = vocabulary_.Find(site.name);
    return event != nullptr && event->name != kGarbageEvent;
  };
  if (std::ranges::any_of(sites_, is_used)) return absl::OkStatus();
  const std::string& name = std::ranges::min_element(sites_, {}, &Site::name)->name;
  const std::string suggestion = vocabulary_.Suggest(name);
  return Invalid("no event matches any property; one is named '{:.60}'{}", name,
                 suggestion.empty() || suggestion == name
                     ? ""
                     : fmt::format(" (did you mean '{}'?)", suggestion));
}

absl::StatusOr<uint32_t> SiteCache::Intern(std::string_view name, size_t arity) {
  std::array<char, kDescribed> start{};
  name.copy(start.data(), start.size());
  const char* const padded = name.size() < start.size() ? start.data() : name.data();
  if (const uint32_t site = Find(padded, name.size(), arity); site != kMiss) return site;
  std::pair key(std::string(name), arity);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  RUNVOW_ASSIGN_OR_RETURN(const uint32_t site, table_.Intern(name, arity));
  const std::string& kept = known_.emplace(std::move(key), site).first->first.first;
  if (known_.size() < kEntries / 2) {
    Entry entry = Describe(padded, name.size(), arity);
    entry.site = site;
    size_t at = Home(entry);
    while (entries_[at].site != kMiss) at = (at + 1) % kEntries;
    entries_[at] = entry;
    names_[at] = &kept;
  }
  return site;
}

}  // namespace runvow
