// What the merge knows of an open stream.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "events/finding.h"
#include "events/site.h"
#include "events/stream.h"
#include "monitor/monitor.h"

namespace runvow {

struct StreamRecord {
  StreamInfo info;
  StreamSummary summary;
  std::vector<Site> sites;
  std::vector<std::vector<Symbol>> symbols;  // By site and property.
  std::vector<bool> watches;                 // By property.
  std::string test;                          // That was under way at the end of the last batch.
};

}  // namespace runvow
