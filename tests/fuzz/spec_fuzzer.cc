// Any text is refused, or is a spec that runs to the same report with one shard and with two.
#include <cstdlib>
#include <random>

#include "report/explain.h"
#include "tests/unit/harness.h"

namespace runvow::testing {
namespace {

absl::Status FeedRandomEvents(Engine& engine) {
  auto batch = std::make_shared<Batch>();
  for (const EventName& event : engine.spec().vocabulary.events()) {
    batch->new_sites.push_back({.name = event.name, .arity = event.arity});
  }
  std::minstd_rand random(1);
  for (int event = 0; event < 12; ++event) {
    batch->AddEvent(random() % batch->new_sites.size());
    for (uint32_t i = 0; i < batch->new_sites[batch->sites.back()].arity; ++i) {
      batch->values.push_back(random() % 3 == 0
                                  ? batch->EncodeText("a long text")
                                  : batch->EncodeInteger(random() % 2 == 0 ? 0 : INT64_MAX));
    }
  }
  batch->end = EndReason::kExit;
  return engine.Open({})->Push(batch);
}

void Try(const std::string& text) {
  const absl::StatusOr<Spec> spec = Compile({{"p.qea", text}});
  if (!spec.ok()) return;
  for (const Plan& plan : spec->plans) {
    if (Explain(plan).empty() || Draw(plan).empty()) std::abort();
  }
  const Outcome outcome = RunEngine(*spec, 1, FeedRandomEvents);
  if (!outcome.status.ok() || outcome.Report() != RunEngine(*spec, 2, FeedRandomEvents).Report()) {
    std::abort();
  }
}

}  // namespace
}  // namespace runvow::testing

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  runvow::testing::Try({data, size});
  return 0;
}
