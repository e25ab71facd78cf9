// From lines of text to events, for each trace format.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "events/batch.h"
#include "ingest/trace/chunker.h"
#include "ingest/trace/site_table.h"

namespace runvow {

struct ParsedChunk {
  std::shared_ptr<Batch> batch = std::make_shared<Batch>();  // The events before any error.
  uint64_t lines = 0;                                        // Before any error.
  absl::Status status;

  // Ends an event whose values are those from `start` on.
  absl::Status FinishEvent(std::string_view name, size_t start, SiteCache& sites) const;
};

ParsedChunk ParseChunk(const Chunk& chunk, SiteCache& sites);

void ParseCsv(const Chunk& chunk, SiteCache& sites, ParsedChunk& out);

// Each takes one line that has content, and lies in a chunk.
absl::Status ParseJsonLine(std::string_view line, SiteCache& sites, ParsedChunk& out);
absl::Status ParseMonPolyLine(std::string_view line, SiteCache& sites, ParsedChunk& out);

}  // namespace runvow
