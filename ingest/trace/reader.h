// Reads a text trace as one stream. It parses in parallel, and holds only a few chunks at a time.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "events/stream.h"
#include "events/vocabulary.h"
#include "store/input.h"

namespace runvow {

// An error names `path` and the line. The events before it have been pushed, and the stream has
// ended as broken.
absl::Status ReadTrace(const std::string& path, Input& input, const Vocabulary& vocabulary,
                       Destination& destination);

}  // namespace runvow
