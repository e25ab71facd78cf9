#include "ingest/trace/parsers.h"

#include "events/status.h"

namespace runvow {

absl::Status ParsedChunk::FinishEvent(std::string_view name, size_t start, SiteCache& sites) const {
  RUNVOW_ASSIGN_OR_RETURN(const uint32_t site, sites.Intern(name, batch->values.size() - start));
  batch->sites.push_back(site);
  batch->starts.push_back(start);
  return absl::OkStatus();
}

ParsedChunk ParseChunk(const Chunk& chunk, SiteCache& sites) {
  ParsedChunk out;
  if (chunk.dialect.format == Dialect::Format::kCsv) {
    ParseCsv(chunk, sites, out);
    return out;
  }
  const auto parse =
      chunk.dialect.format == Dialect::Format::kJsonLines ? ParseJsonLine : ParseMonPolyLine;
  Batch& batch = *out.batch;
  for (std::string_view text = chunk.text(); !text.empty(); ++out.lines) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size() + 1);
    if (chunk.dialect.format == Dialect::Format::kUnknown || !HasContent(line)) continue;
    const size_t events = batch.size();
    const size_t values = batch.values.size();
    out.status = parse(line, sites, out);
    if (out.status.ok()) continue;
    batch.sites.resize(events);
    batch.starts.resize(events);
    batch.values.resize(values);
    break;
  }
  return out;
}

}  // namespace runvow
