#include "language/source.h"

#include <fmt/core.h>

#include <algorithm>

namespace runvow {
namespace {

constexpr size_t kContext = 80;  // Bytes shown on each side of a span.

size_t LineStart(std::string_view text, size_t offset) {
  return text.substr(0, offset).rfind('\n') + 1;
}

size_t Characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

std::string Place(const SpecSource& source, Span span) {
  const std::string_view before = std::string_view(source.text).substr(0, span.offset);
  return fmt::format("{}:{}:{}", source.path, std::ranges::count(before, '\n') + 1,
                     Characters(before.substr(LineStart(before, span.offset))) + 1);
}

std::string Render(const SpecSource& source, const Diagnostic& diagnostic, std::string_view level) {
  const std::string_view text = source.text;
  const size_t at = diagnostic.span.offset;
  const size_t begin = std::max(LineStart(text, at), at - std::min(at, kContext));
  const size_t end = std::min({text.find_first_of("\r\n", at), text.size(), at + kContext});
  std::string line(text.substr(begin, end - begin));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  const size_t width =
      Characters(text.substr(at, std::min<size_t>(diagnostic.span.length, end - at)));
  std::string out = fmt::format("{}: {}: {}\n  {}\n  {}^{}", Place(source, diagnostic.span), level,
                                diagnostic.message, line,
                                std::string(Characters(text.substr(begin, at - begin)), ' '),
                                std::string(std::max<size_t>(width, 1) - 1, '~'));
  if (!diagnostic.hint.empty()) out += "\n  hint: " + diagnostic.hint;
  return out;
}

std::string DidYouMean(std::string_view name, std::span<const std::string> candidates,
                       std::string_view otherwise) {
  const std::string closest = ClosestName(name, candidates);
  return closest.empty() ? std::string(otherwise) : fmt::format("did you mean '{}'?", closest);
}

}  // namespace runvow
