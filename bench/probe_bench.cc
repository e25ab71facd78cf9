// What a watched program pays. Run it under the relay, which checks every event meanwhile:
//   runvow run --spec properties/openclose.qea --invariants -- probe_bench
// Without the relay, it measures a probe that is off.
#include <benchmark/benchmark.h>

#include <runvow.hpp>

namespace {

void Emit(benchmark::State& state) {
  const int file = 0;
  RUNVOW_EVENT("open", &file);
  for ([[maybe_unused]] auto iteration : state) RUNVOW_EVENT("write", &file);
  RUNVOW_EVENT("close", &file);
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(Emit)->Threads(1)->Threads(2)->UseRealTime();

void SampleThatChangesNoMask(benchmark::State& state) {
  for (int64_t count = 0; [[maybe_unused]] auto iteration : state) RUNVOW_SAMPLE(++count & 255);
}
BENCHMARK(SampleThatChangesNoMask)->Threads(1)->Threads(2)->UseRealTime();

}  // namespace

BENCHMARK_MAIN();
