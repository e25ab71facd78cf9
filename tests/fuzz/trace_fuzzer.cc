// Any bytes give events, or an error, and the same whether they come at once or in pieces.
#include <cstdlib>

#include "ingest/trace/reader.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

std::pair<std::vector<std::string>, absl::Status> Read(const std::string& text, size_t piece) {
  Vocabulary vocabulary;
  vocabulary.Add({"bid", 2});
  Capture capture;
  absl::Status status = ReadTrace("t", *InputOf(text, piece), vocabulary, capture);
  return {capture.Events(), status};
}

}  // namespace
}  // namespace runvow::testing

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using runvow::testing::Read;
  if (Read({data, size}, SIZE_MAX) != Read({data, size}, size / 2 + 1)) std::abort();
  return 0;
}
