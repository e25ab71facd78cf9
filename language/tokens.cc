#include "language/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"

namespace runvow {
namespace {

constexpr std::array<std::string_view, 6> kPairs = {"->", ":=", "!=", "<=", ">=", "=="};
constexpr std::string_view kSingles = "(){}[],;.=<>+-*/%|?";

Span SpanOf(size_t begin, size_t end) {
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(end - begin)};
}

template <typename Test>
size_t SkipWhile(std::string_view text, size_t at, Test test) {
  while (at < text.size() && test(text[at])) ++at;
  return at;
}

size_t SkipBlanksAndComments(std::string_view text, size_t at) {
  while (true) {
    at = SkipWhile(text, at, absl::ascii_isspace);
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (rest.starts_with("/*")) {
      const size_t close = text.find("*/", at + 2);
      if (close == std::string_view::npos) {
        throw Diagnostic{SpanOf(at, at + 2), "this comment never ends", ""};
      }
      at = close + 2;
    } else if (rest.starts_with("\xc2\xa0")) {  // A no-break space, as web pages give when copied.
      at += 2;
    } else {
      return at;
    }
  }
}

Token ReadString(std::string_view text, size_t begin) {
  Token token{.kind = Token::Kind::kString};
  for (size_t at = begin + 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '"') {
      token.span = SpanOf(begin, at + 1);
      return token;
    }
    if (text.substr(at).starts_with("\\\"") || text.substr(at).starts_with("\\\\")) ++at;
    token.text += text[at];
  }
  throw Diagnostic{SpanOf(begin, begin + 1), "this string does not end on its line", ""};
}

[[noreturn]] void RejectCharacter(std::string_view text, size_t at) {
  const size_t end = SkipWhile(text, at + 1, [](char c) { return (c & 0xc0) == 0x80; });
  const std::string_view character = text.substr(at, end - at);
  std::string hint;
  if (character == "&" || character == "!") hint = "write 'and', 'or' and 'not'";
  if (character == "#") hint = "a comment starts with //";
  if (character == "'" || character == "“") hint = "put a string in straight double quotes";
  if (text.find('\0') != std::string_view::npos) hint = "save the file as UTF-8, not UTF-16";
  throw Diagnostic{SpanOf(at, end), "unexpected character", hint};
}

Token ReadToken(std::string_view text, size_t at) {
  if (text[at] == '"') return ReadString(text, at);
  Token::Kind kind = Token::Kind::kSymbol;
  size_t end = at + 1;
  if (absl::ascii_isalpha(text[at]) || text[at] == '_') {
    kind = Token::Kind::kName;
    end = SkipWhile(text, at, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  } else if (absl::ascii_isdigit(text[at])) {
    kind = Token::Kind::kNumber;
    end = SkipWhile(text, at, absl::ascii_isdigit);
    if (end + 1 < text.size() && text[end] == '.' && absl::ascii_isdigit(text[end + 1])) {
      end = SkipWhile(text, end + 1, absl::ascii_isdigit);
    }
  } else if (std::ranges::find(kPairs, text.substr(at, 2)) != kPairs.end()) {
    end = at + 2;
  } else if (kSingles.find(text[at]) == std::string_view::npos) {
    RejectCharacter(text, at);
  }
  return {kind, std::string(text.substr(at, end - at)), SpanOf(at, end)};
}

}  // namespace

Tokens::Tokens(std::string_view text) {
  size_t end = 0;
  for (size_t at = SkipBlanksAndComments(text, 0); at < text.size();
       at = SkipBlanksAndComments(text, end)) {
    tokens_.push_back(ReadToken(text, at));
    end = at + tokens_.back().span.length;
  }
  tokens_.push_back({.span = SpanOf(end, end)});
}

const Token& Tokens::Peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::Take() {
  const Token& token = Peek();
  if (token.kind != Token::Kind::kEnd) ++next_;
  return token;
}

bool Tokens::At(std::string_view word, size_t ahead) const {
  return Peek(ahead).kind != Token::Kind::kString && Peek(ahead).text == word;
}

bool Tokens::Accept(std::string_view word) {
  if (!At(word)) return false;
  Take();
  return true;
}

const Token& Tokens::Expect(std::string_view word, std::string_view hint) {
  if (!At(word)) Fail(fmt::format("'{}'", word), hint);
  return Take();
}

const Token& Tokens::Expect(Token::Kind kind, std::string_view what) {
  if (Peek().kind != kind) Fail(what);
  return Take();
}

Span Tokens::Since(Span first) const {
  const Span last = tokens_[next_ - 1].span;
  return SpanOf(first.offset, last.offset + last.length);
}

void Tokens::Fail(std::string_view what, std::string_view hint) const {
  const Token& token = Peek();
  std::string found = fmt::format("'{:.40}'", token.text);
  if (token.kind == Token::Kind::kString) found = "a string";
  if (token.kind == Token::Kind::kEnd) found = "the end of the file";
  throw Diagnostic{token.span, fmt::format("expected {}, but found {}", what, found),
                   std::string(hint)};
}

}  // namespace runvow
