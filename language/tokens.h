// The words of a spec, read one at a time. No word is reserved: its place decides what it means.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "language/source.h"

namespace runvow {

struct Token {
  enum class Kind : uint8_t { kName, kNumber, kString, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  std::string text;  // For a string, without its quotes and escapes.
  Span span;
};

// Throws Diagnostic.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  const Token& Peek(size_t ahead = 0) const;
  const Token& Take();

  // Whether the token is this name or symbol.
  bool At(std::string_view word, size_t ahead = 0) const;
  bool Accept(std::string_view word);
  const Token& Expect(std::string_view word, std::string_view hint = "");
  const Token& Expect(Token::Kind kind, std::string_view what);

  // From the start of `first` to the end of the last token taken.
  Span Since(Span first) const;

  // Says that `what` should have come next.
  [[noreturn]] void Fail(std::string_view what, std::string_view hint = "") const;

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace runvow
