// The events that the loaded properties use.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace runvow {

struct EventName {
  std::string name;
  uint32_t arity = 0;
};

// The text of a spec file.
struct SpecSource {
  std::string path;
  std::string text;
};

class Vocabulary {
 public:
  Vocabulary();

  // Does nothing if an event is spelled exactly so already.
  void Add(const EventName& event);

  // Ignores case, unless two events differ by case alone. Null for a name that nothing uses.
  const EventName* Find(std::string_view name) const;

  // Fails if the event is known with another number of values.
  absl::Status CheckArity(std::string_view name, size_t arity) const;

  // The known name that `name` may be a slip for, or nothing.
  std::string Suggest(std::string_view name) const;

  // The garbage event is the first.
  const std::vector<EventName>& events() const { return events_; }

 private:
  std::vector<EventName> events_;
};

// The candidate that is fewest edits from `name`, if it is close enough to be a likely slip.
std::string ClosestName(std::string_view name, std::span<const std::string> candidates);

// "1 value", "2,000 values".
std::string Counted(uint64_t count, std::string_view noun);

}  // namespace runvow
