// @12 bid(7,120) (8,130) sell(7)
// A line may leave out the time, to go on with that of the line before.
#include <algorithm>

#include "events/status.h"
#include "ingest/trace/parsers.h"

namespace runvow {
namespace {

template <char... kStops>
std::string_view TakeUntil(std::string_view& rest) {
  const std::string_view taken(
      rest.begin(), std::ranges::find_if(rest, [](char c) { return ((c == kStops) || ...); }));
  rest = Trimmed(rest.substr(taken.size()));
  return Trimmed(taken);
}

bool Take(std::string_view& rest, char symbol) {
  if (!rest.starts_with(symbol)) return false;
  rest = Trimmed(rest.substr(1));
  return true;
}

absl::Status TakeValue(std::string_view& rest, Batch& batch) {
  if (!rest.starts_with('"')) {
    batch.values.push_back(batch.EncodeText(TakeUntil<',', ')'>(rest)));
    return absl::OkStatus();
  }
  std::string text;
  size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    if (rest.substr(at).starts_with("\\\"") || rest.substr(at).starts_with("\\\\")) ++at;
    text += rest[at];
  }
  if (at == rest.size()) return Invalid("a string does not end on its line");
  rest = Trimmed(rest.substr(at + 1));
  batch.values.push_back(batch.EncodeText(text));
  return absl::OkStatus();
}

// After its opening bracket.
absl::Status TakeTuple(std::string_view& rest, Batch& batch) {
  if (Take(rest, ')')) return absl::OkStatus();
  do {
    RUNVOW_RETURN_IF_ERROR(TakeValue(rest, batch));
  } while (Take(rest, ','));
  return Take(rest, ')') ? absl::OkStatus() : Invalid("expected ',' or ')' after a value");
}

}  // namespace

absl::Status ParseMonPolyLine(std::string_view line, SiteCache& sites, ParsedChunk& out) {
  for (std::string_view rest = Trimmed(line); !rest.empty() && rest[0] != '#';) {
    if (Take(rest, ';')) continue;
    if (Take(rest, '@')) {
      const std::string_view time = TakeUntil<' ', '\t', ';'>(rest);
      if (time.empty() || time.find_first_not_of("0123456789.") != std::string_view::npos) {
        return Invalid("expected a time after '@', but found '{:.40}'", time);
      }
      continue;
    }
    const std::string_view name = TakeUntil<' ', '\t', '(', ';'>(rest);
    if (!rest.starts_with('(')) return Invalid("expected '(' after '{:.40}'", name);
    while (Take(rest, '(')) {
      const size_t start = out.batch->values.size();
      RUNVOW_RETURN_IF_ERROR(TakeTuple(rest, *out.batch));
      RUNVOW_RETURN_IF_ERROR(out.FinishEvent(name, start, sites));
    }
  }
  return absl::OkStatus();
}

}  // namespace runvow
