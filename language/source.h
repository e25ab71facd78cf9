// Places in a spec file, and messages that point at them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "events/vocabulary.h"

namespace runvow {

struct Span {
  uint32_t offset = 0;
  uint32_t length = 0;
};

// The passes of this folder throw one for a fault in the spec. Compile() turns it into a status.
struct Diagnostic {
  Span span;
  std::string message;
  std::string hint;
};

// "file:line:column".
std::string Place(const SpecSource& source, Span span);

// The place and the message, the line with the span underlined, and the hint.
std::string Render(const SpecSource& source, const Diagnostic& diagnostic, std::string_view level);

// "did you mean 'x'?", or `otherwise` if no candidate is close.
std::string DidYouMean(std::string_view name, std::span<const std::string> candidates,
                       std::string_view otherwise = "");

}  // namespace runvow
