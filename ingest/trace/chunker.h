// Cuts a text trace into runs of whole lines, and works out its format on the way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "events/column.h"
#include "store/input.h"

namespace runvow {

inline constexpr size_t kMaxLineBytes = size_t{1} << 20;
inline constexpr size_t kChunkPadding = 128;

struct Dialect {
  enum class Format : uint8_t { kUnknown, kCsv, kJsonLines, kMonPoly };

  Format format = Format::kUnknown;
  char separator = 0;       // Zero until a line has shown one.
  bool has_header = false;  // The competition's, under which empty cells are skipped.
};

struct Chunk {
  Column<char> bytes;  // Lines that each end in '\n', and then kChunkPadding letters.
  Dialect dialect;

  std::string_view text() const { return {bytes.data(), bytes.size() - kChunkPadding}; }
};

class Chunker {
 public:
  explicit Chunker(Input& input) : input_(input) {}

  // Gives what has come so far, so a slow pipe is not kept waiting. Nothing at the end. An error is
  // about the line after the last one given.
  absl::StatusOr<std::optional<Chunk>> Next();

 private:
  absl::Status ReadEncoding();
  void NormalizeLineEnds(std::span<char> fresh);
  void Inspect(Chunk& chunk);

  Input& input_;
  bool started_ = false;
  bool ended_ = false;
  std::optional<bool> lone_returns_;  // Lines end in '\r' alone.
  std::string rest_;                  // The start of a line.
  Dialect dialect_;
};

// Without the spaces, tabs and carriage returns around it.
inline std::string_view Trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Neither blank nor a comment.
inline bool HasContent(std::string_view line) {
  line = Trimmed(line);
  return !line.empty() && line[0] != '#';
}

// Nor a row of empty cells, whatever the separator.
inline bool HasCells(std::string_view line) {
  return HasContent(line) && line.find_first_not_of(",; \t\r") != std::string_view::npos;
}

}  // namespace runvow
