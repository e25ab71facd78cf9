#include "ingest/trace/chunker.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "events/status.h"

namespace runvow {
namespace {

constexpr size_t kChunkBytes = size_t{128} << 10;

// The first that follows the event's name. A tab beside a comma or semicolon is only padding.
char FirstSeparator(std::string_view line) {
  const size_t name_end = line.starts_with('"') ? line.find('"', 1) : 0;
  const size_t first = line.find_first_of(",;\t", name_end);
  if (first == std::string_view::npos) return 0;
  const std::string_view rest = Trimmed(line.substr(first));
  return rest.starts_with(',') || rest.starts_with(';') ? rest[0] : '\t';
}

bool IsHeader(std::string_view line, char separator) {
  const std::string cell(Trimmed(line.substr(0, line.find(separator))));
  return absl::EqualsIgnoreCase(cell, "event") || absl::EqualsIgnoreCase(cell, "\"event\"");
}

}  // namespace

absl::Status Chunker::ReadEncoding() {
  for (const std::string_view mark : {"\xff\xfe", "\xfe\xff"}) {
    RUNVOW_ASSIGN_OR_RETURN(const bool wide, input_.StartsWith(mark));
    if (wide) return Invalid("this is UTF-16; save the file as UTF-8");
  }
  RUNVOW_ASSIGN_OR_RETURN(const bool marked, input_.StartsWith("\xef\xbb\xbf"));
  std::array<char, 3> mark{};
  return marked ? input_.Fill(mark).status() : absl::OkStatus();
}

void Chunker::NormalizeLineEnds(std::span<char> fresh) {
  if (!lone_returns_) {
    const std::string_view text(fresh.data(), fresh.size());
    const size_t first = text.find_first_of("\r\n");
    if (first == std::string_view::npos) return;
    const size_t after = text.find_first_not_of('\r', first);
    if (after != std::string_view::npos) lone_returns_ = text[after] != '\n';
  }
  if (lone_returns_ == true) std::ranges::replace(fresh, '\r', '\n');
}

absl::StatusOr<std::optional<Chunk>> Chunker::Next() {
  if (!std::exchange(started_, true)) RUNVOW_RETURN_IF_ERROR(ReadEncoding());
  Chunk chunk;
  Column<char>& bytes = chunk.bytes;
  bytes.reserve(rest_.size() + kChunkBytes + kChunkPadding);
  bytes.assign(rest_.begin(), rest_.end());
  size_t whole = 0;
  while (whole == 0 && !ended_) {
    const size_t old_size = bytes.size();
    bytes.resize(old_size + kChunkBytes);
    RUNVOW_ASSIGN_OR_RETURN(const size_t size, input_.Read(std::span(bytes).subspan(old_size)));
    bytes.resize(old_size + size);
    ended_ = size == 0;
    if (ended_ && old_size > 0) bytes.push_back('\n');
    NormalizeLineEnds(bytes);
    const std::string_view text(bytes.data(), bytes.size());
    if (text.size() > kMaxLineBytes && text.find('\n') > kMaxLineBytes) {
      return Invalid("a line has at most {} bytes", kMaxLineBytes);
    }
    whole = text.rfind('\n') + 1;
  }
  rest_.assign(bytes.data() + whole, bytes.size() - whole);
  if (whole == 0) return std::nullopt;
  bytes.resize(whole);
  bytes.resize(whole + kChunkPadding, 'x');
  Inspect(chunk);
  return chunk;
}

void Chunker::Inspect(Chunk& chunk) {
  using Format = Dialect::Format;
  const auto undecided = [&] {
    return dialect_.format == Format::kUnknown ||
           (dialect_.format == Format::kCsv && dialect_.separator == 0);
  };
  for (std::string_view text = chunk.text(); !text.empty() && undecided();) {
    const std::string_view line = Trimmed(text.substr(0, text.find('\n')));
    text.remove_prefix(text.find('\n') + 1);
    if (!HasCells(line)) continue;
    const bool first = dialect_.format == Format::kUnknown;
    if (first && (line[0] == '{' || line[0] == '@')) {
      dialect_.format = line[0] == '{' ? Format::kJsonLines : Format::kMonPoly;
      break;
    }
    // A spreadsheet may name the separator in a line of its own.
    const bool names_separator = first && line.size() == 5 && line.starts_with("sep=");
    if (!names_separator) dialect_.format = Format::kCsv;
    if (dialect_.separator == 0) {
      dialect_.separator = names_separator ? line[4] : FirstSeparator(line);
    }
    if (first && !names_separator) dialect_.has_header = IsHeader(line, dialect_.separator);
    if (first && (names_separator || dialect_.has_header)) {
      chunk.bytes[line.data() - chunk.bytes.data()] = '#';
    }
  }
  chunk.dialect = dialect_;
}

}  // namespace runvow
