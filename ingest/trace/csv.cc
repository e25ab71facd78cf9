// A first pass marks every byte that could end a cell or make a line unusual. The second reads
// plain lines from mark to mark, and leaves any other line to a parser that goes byte by byte.
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "events/hot.h"
#include "events/status.h"
#include "events/value_text.h"
#include "ingest/trace/parsers.h"

namespace runvow {
namespace {

constexpr size_t kBlock = 64;

// Line ends, blanks, quotes and '#' all come before the comma.
[[gnu::always_inline]] inline uint64_t MarksOfBlock(const char* block, char separator) {
  uint64_t marks = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (size_t at = 0; at < kBlock; at += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
    const __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(',')), bytes);
    const __m128i marked = _mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(separator)));
    marks |= static_cast<uint64_t>(_mm_movemask_epi8(marked)) << at;
  }
#else
  for (size_t at = 0; at < kBlock; ++at) {
    marks |= uint64_t{static_cast<uint8_t>(block[at]) <= ',' || block[at] == separator} << at;
  }
#endif
  return marks;
}

RUNVOW_HOT std::span<const uint32_t> FindMarks(std::string_view text, char separator) {
  // Written whether there are as many or not, which saves a branch each.
  constexpr int kAtOnce = 12;
  static thread_local Column<uint32_t> positions;
  positions.resize(text.size() + 2 * kBlock);
  uint32_t* end = positions.data();
  for (uint32_t base = 0; base < text.size(); base += kBlock) {
    uint64_t marks = MarksOfBlock(text.data() + base, separator);
    uint32_t* next = end;
    end += std::popcount(marks);
    do {
#pragma GCC unroll 12
      for (int i = 0; i < kAtOnce; ++i, marks &= marks - 1) {
        *next++ = base + std::countr_zero(marks);
      }
    } while (marks != 0);
  }
  return {positions.data(), end};
}

struct Cell {
  std::string text;
  bool quoted = false;

  bool is_missing() const { return text.empty() && !quoted; }
};

// Takes one cell off the front of `rest`, and leaves the separator.
absl::Status TakeCell(std::string_view& rest, char separator, Cell& cell) {
  const auto take_plain = [&] {
    const std::string_view plain = rest.substr(0, rest.find(separator));
    rest.remove_prefix(plain.size());
    return Trimmed(plain);
  };
  const std::string_view whole = rest;
  const std::string_view plain = take_plain();
  cell.quoted = plain.starts_with('"');
  cell.text = cell.quoted ? "" : plain;
  if (!cell.quoted) return absl::OkStatus();
  rest = whole.substr(plain.data() - whole.data() + 1);
  while (true) {
    const size_t quote = rest.find('"');
    if (quote == std::string_view::npos) return Invalid("a quoted cell does not end on its line");
    cell.text += rest.substr(0, quote);
    rest.remove_prefix(quote + 1);
    if (!rest.starts_with('"')) break;
    cell.text += '"';
    rest.remove_prefix(1);
  }
  return take_plain().empty() ? absl::OkStatus()
                              : Invalid("text follows the quote that ends a cell");
}

absl::Status ParseAnyLine(std::string_view line, char separator, bool has_header, SiteCache& sites,
                          ParsedChunk& out) {
  line = Trimmed(line);
  if (!HasCells(line)) return absl::OkStatus();
  if (line.starts_with("{\"") || line.starts_with("[{") || line == "[") {
    return Invalid(
        "this looks like JSON; write one object on each line, and nothing else but # comments");
  }
  static thread_local std::vector<Cell> cells;
  cells.clear();
  for (bool more = true; more; line.remove_prefix(more ? 1 : 0)) {
    RUNVOW_RETURN_IF_ERROR(TakeCell(line, separator, cells.emplace_back()));
    if (has_header && cells.size() > 1 && cells.back().text.empty()) cells.pop_back();
    more = !line.empty();
  }
  while (!cells.empty() && cells.back().is_missing()) cells.pop_back();
  if (std::ranges::all_of(cells, [](const Cell& cell) { return cell.text.empty(); }) ||
      cells[0].text.starts_with('#')) {
    return absl::OkStatus();
  }
  Batch& batch = *out.batch;
  const size_t start = batch.values.size();
  for (const Cell& cell : std::span(cells).subspan(1)) {
    batch.values.push_back(batch.EncodeText(cell.text));
  }
  absl::Status status = out.FinishEvent(cells[0].text, start, sites);
  if (!status.ok()) batch.values.resize(start);
  return status;
}

// Reads plain lines from `begin` on. Returns where the first other line starts, with `marks` at it.
RUNVOW_HOT size_t ParsePlainLines(const char* text, size_t begin, std::span<const uint32_t>& marks,
                                  char separator, const SiteCache& cache, ParsedChunk& out) {
  Batch& batch = *out.batch;
  const size_t old_events = batch.size();
  size_t events = old_events;
  size_t start = batch.values.size();
  // Each event and each value takes a mark.
  batch.sites.resize(events + marks.size());
  batch.starts.resize(events + marks.size());
  batch.values.resize(start + marks.size());
  uint32_t* const sites = batch.sites.data();
  uint32_t* const starts = batch.starts.data();
  Value* const values = batch.values.data();

  const uint32_t* line = marks.data();
  for (const uint32_t* const stop = line + marks.size(); line != stop;) {
    const uint32_t* mark = line;
    const size_t name_end = *mark;
    size_t at = name_end;
    size_t end = start;
    for (size_t next = 0; text[at] == separator && (next = mark[1]) != at + 1; at = next, ++mark) {
      const std::string_view cell(text + at + 1, next - at - 1);
      Value value = InlinePadded(cell.data(), cell.size());
      if (value.is_none()) [[unlikely]] {
        value = batch.EncodeLongText(cell);
      }
      values[end++] = value;
    }
    if (text[at] != '\n') {
      if (text[at] != '\r' || text[at + 1] != '\n') break;
      ++mark;
      ++at;
    }
    const uint32_t site = cache.Find(text + begin, name_end - begin, end - start);
    if (site == SiteCache::kMiss) break;
    sites[events] = site;
    starts[events++] = std::exchange(start, end);
    begin = at + 1;
    line = mark + 1;
  }
  marks = marks.subspan(line - marks.data());
  batch.sites.resize(events);
  batch.starts.resize(events);
  batch.values.resize(start);
  out.lines += events - old_events;
  return begin;
}

}  // namespace

void ParseCsv(const Chunk& chunk, SiteCache& sites, ParsedChunk& out) {
  const std::string_view text = chunk.text();
  const char separator = chunk.dialect.separator == 0 ? ',' : chunk.dialect.separator;
  std::span<const uint32_t> marks = FindMarks(text, separator);
  for (size_t begin = 0;
       (begin = ParsePlainLines(text.data(), begin, marks, separator, sites, out)) < text.size();
       ++out.lines) {
    const size_t end = text.find('\n', begin);
    out.status = ParseAnyLine(text.substr(begin, end - begin), separator, chunk.dialect.has_header,
                              sites, out);
    if (!out.status.ok()) return;
    while (!marks.empty() && marks[0] <= end) marks = marks.subspan(1);
    begin = end + 1;
  }
}

}  // namespace runvow
