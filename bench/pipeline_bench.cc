// From a gRPC client to the verdict, over loopback TCP, with the server in a process of its own.
// Each benchmark fails unless the server counted all that was sent and came to the right verdict.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <filesystem>
#include <latch>
#include <thread>

#include "bench/fixture.h"
#include "events/descriptor.h"
#include "ingest/rpc/uplink.h"

namespace runvow::bench {
namespace {

constexpr size_t kBatchSize = 8192;
constexpr double kNanosecondsPerMillisecond = 1e6;

// One iteration is one whole stream: its handshake, `laps` cycles, and the verdict.
void SendStreams(benchmark::State& state, const Load& load, int laps) {
  const Server server("openclose");
  const Connection connection(server.endpoint());
  Summary summary;
  for ([[maybe_unused]] auto iteration : state) {
    const std::unique_ptr<Destination> uplink = MakeUplink(connection, {});
    const std::unique_ptr<StreamSink> sink = uplink->Open({.name = "bench"});
    Require(sink->Push(load.first));
    for (int lap = 0; lap < laps; ++lap) {
      for (const BatchPtr& batch : load.cycle) Require(sink->Push(batch));
    }
    Require(sink->Push(CleanEnd()));
    Require(uplink->Drain());
    summary = server.Summarize();
  }
  const uint64_t sent = state.iterations() * laps * load.size;
  if (summary.events + summary.samples != sent ||
      summary.properties[0].verdict != Verdict::kSatisfied) {
    state.SkipWithError("wrong count or verdict");
  }
  state.SetItemsProcessed(static_cast<int64_t>(sent));
  state.counters["server_MB"] = server.process().Status("VmHWM") / 1024;
}

void OneParameterSlices(benchmark::State& state) {
  SendStreams(state, FileLoad(state.range(0), 50'000'000, kBatchSize), 1);
}
BENCHMARK(OneParameterSlices)
    ->ArgName("live")
    ->Arg(1000)
    ->Arg(1'000'000)
    ->Iterations(4)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

void UnfilteredSamples(benchmark::State& state) {
  SendStreams(state, SampleLoad(state.range(0), 5'000'000, kBatchSize), 10);
}
BENCHMARK(UnfilteredSamples)
    ->ArgName("sites")
    ->Arg(1000)
    ->Arg(100'000)
    ->Iterations(4)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

// A violation whose file is named by the time at which it was made.
BatchPtr TimedViolation() {
  auto batch = std::make_shared<Batch>();
  batch->AddEvent(1);
  batch->values.push_back(Value::Integer(NowNanoseconds()));
  return batch;
}

double DelayOf(int64_t made_at) {
  return static_cast<double>(NowNanoseconds() - made_at) / kNanosecondsPerMillisecond;
}

void ReportDelays(benchmark::State& state, const std::vector<double>& delays) {
  state.counters["findings"] = static_cast<double>(delays.size());
  state.counters["median_ms"] = Percentile(delays, 0.5);
  state.counters["p99_ms"] = Percentile(delays, 0.99);
  state.counters["max_ms"] = Percentile(delays, 1);
}

// Reads findings from `runvow report --follow`.
std::vector<double> FollowDelays(Process& follower, const std::function<bool(size_t)>& wants_more) {
  constexpr std::string_view kBinding = R"("binding":{"f":")";
  std::vector<double> delays;
  while (wants_more(delays.size())) {
    const std::string line = follower.ReadLine();
    const size_t at = line.find(kBinding);
    if (at == std::string::npos) break;
    delays.push_back(DelayOf(std::stoll(line.substr(at + kBinding.size()))));
  }
  return delays;
}

std::vector<std::string> FollowCommand(const Server& server) {
  return {RunvowPath(), "report",   "--server", server.endpoint().Text(),
          "--follow",   "--format", "jsonl"};
}

// From the emit in a program that is otherwise silent, to the line that `report --follow` prints.
void FindingDelayFromQuietProgram(benchmark::State& state) {
  constexpr size_t kFindings = 100;
  const Server server("openclose");
  Process follower(FollowCommand(server), STDOUT_FILENO);
  const std::string program = std::filesystem::path(RunvowPath()).replace_filename("quiet_program");
  for ([[maybe_unused]] auto iteration : state) {
    const Process run({RunvowPath(), "run", "--server", server.endpoint().Text(), "--", program},
                      STDOUT_FILENO);
    ReportDelays(state, FollowDelays(follower, [](size_t seen) { return seen < kFindings; }));
  }
}
BENCHMARK(FindingDelayFromQuietProgram)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

// Each stream has its own connection, and always has more to send than it has credit for. A
// finding's delay runs from when its client has the event, through the client's queue, to `report
// --follow`.
void SaturatingStreams(benchmark::State& state) {
  constexpr int kLaps = 8;
  constexpr size_t kClientQueueBytes = 200'000;  // Two batches.
  const auto streams = static_cast<size_t>(state.range(0));
  RaiseDescriptorLimit();
  const Load load = FileLoad(100, 60'000, kBatchSize);
  const Server server("openclose");
  Process follower(FollowCommand(server), STDOUT_FILENO);
  const double idle_threads = server.process().Status("Threads");
  std::latch connected(static_cast<ptrdiff_t>(streams));
  std::latch start(1);
  std::vector<std::jthread> clients;
  clients.reserve(streams);
  for (size_t stream = 0; stream < streams; ++stream) {
    clients.emplace_back([&, stream] {
      const Connection connection(server.endpoint());
      const std::unique_ptr<Destination> uplink =
          MakeUplink(connection, {.queue_bytes = kClientQueueBytes});
      const std::unique_ptr<StreamSink> sink = uplink->Open({.name = std::to_string(stream)});
      Require(sink->Push(load.first));
      connected.count_down();
      start.wait();
      for (int lap = 0; lap < kLaps; ++lap) {
        for (const BatchPtr& batch : load.cycle) Require(sink->Push(batch));
        Require(sink->Push(TimedViolation()));
      }
      Require(sink->Push(CleanEnd()));
      Require(uplink->Drain());
    });
  }
  connected.wait();
  double threads = 0;
  for ([[maybe_unused]] auto iteration : state) {
    start.count_down();
    ReportDelays(state, FollowDelays(follower, [&](size_t seen) {
                   if (seen % 100 == 0) {
                     threads = std::max(threads, server.process().Status("Threads"));
                   }
                   return seen < streams * kLaps;
                 }));
  }
  clients.clear();
  const Summary summary = server.Summarize();
  if (summary.events != streams * kLaps * (load.size + 1) ||
      summary.properties[0].violations != streams * kLaps) {
    state.SkipWithError("wrong count of events or violations");
  }
  state.SetItemsProcessed(static_cast<int64_t>(summary.events));
  state.counters["server_MB"] = server.process().Status("VmHWM") / 1024;
  state.counters["threads_idle"] = idle_threads;
  state.counters["threads_busy"] = threads;
}
BENCHMARK(SaturatingStreams)
    ->ArgName("streams")
    ->Arg(10)
    ->Arg(1000)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace runvow::bench

BENCHMARK_MAIN();
