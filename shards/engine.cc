#include "shards/engine.h"

#include <sched.h>

#include <algorithm>

#include "shards/worker.h"

namespace runvow {
namespace {

constexpr size_t kSinkBacklog = 32;  // Batches under way before a sink waits.
constexpr int kMaxDefaultShards = 8;

}  // namespace

uint32_t DefaultShards() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  return std::clamp(CPU_COUNT(&cores) / 2, 1, kMaxDefaultShards);
}

Engine::Stream::Stream(Engine& engine, uint64_t id, const StreamInfo& info)
    : engine_(engine), router_(engine.spec_, engine.options_.shards, id, info) {}

Engine::Stream::~Stream() {
  if (!ended_) Admit(BrokenEnd(), nullptr).IgnoreError();
}

absl::Status Engine::Stream::Admit(const BatchPtr& batch, std::function<void()> on_released) {
  if (ended_) return absl::FailedPreconditionError("the stream has ended");
  absl::StatusOr<std::unique_ptr<Job>> job = router_.Route(batch);
  if (!job.ok()) {
    Admit(BrokenEnd(batch->size()), nullptr).IgnoreError();
    return job.status();
  }
  ended_ = batch->end.has_value();
  (*job)->on_released = std::move(on_released);
  engine_.Submit(*std::move(job));
  return absl::OkStatus();
}

class Engine::Sink final : public StreamSink {
 public:
  Sink(Engine& engine, const StreamInfo& info)
      : engine_(engine), stream_(engine.OpenStream(info)) {}

  absl::Status Push(BatchPtr batch) override {
    engine_.AwaitBacklog(kSinkBacklog);
    return stream_->Admit(batch, nullptr);
  }

 private:
  Engine& engine_;
  const std::unique_ptr<Stream> stream_;
};

Engine::Engine(const Spec& spec, EngineOptions options, Listener listener)
    : spec_(spec),
      options_(options),
      listener_(std::move(listener)),
      ledger_(spec, options.shards) {
  for (uint32_t index = 0; index < options.shards; ++index) {
    workers_.push_back(
        std::make_unique<Worker>(Shard(spec, index, options.shards, options.threshold),
                                 options.shards > 1, [this](Job& job) { Pass(job); }));
  }
}

Engine::~Engine() { workers_.clear(); }

std::unique_ptr<Engine::Stream> Engine::OpenStream(const StreamInfo& info) {
  std::unique_ptr<Stream> stream(new Stream(*this, next_stream_++, info));
  // From here on the summary lists it, and verdicts wait for it.
  stream->Admit(std::make_shared<Batch>(), nullptr).IgnoreError();
  return stream;
}

std::unique_ptr<StreamSink> Engine::Open(const StreamInfo& info) {
  return std::make_unique<Sink>(*this, info);
}

absl::Status Engine::Drain() {
  AwaitBacklog(0);
  return absl::OkStatus();
}

void Engine::AwaitBacklog(size_t most) {
  std::unique_lock lock(merge_mutex_);
  released_.wait(lock, [&] { return under_way_.size() <= most; });
}

Summary Engine::Summarize(const std::function<void()>& at_that_point) const {
  const std::lock_guard lock(merge_mutex_);
  at_that_point();
  return ledger_.Summarize();
}

// Every shard gets every job, even with no event for it, so an idle one holds nothing back.
void Engine::Submit(std::unique_ptr<Job> job) {
  Job& admitted = *job;
  admitted.pending = options_.shards;
  const std::lock_guard admission(admission_mutex_);
  {
    const std::lock_guard merge(merge_mutex_);
    under_way_.push_back(std::move(job));
  }
  for (const std::unique_ptr<Worker>& worker : workers_) worker->Submit(admitted);
}

void Engine::Pass(Job& job) {
  if (job.pending.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  const std::lock_guard lock(merge_mutex_);
  while (!under_way_.empty() && under_way_.front()->pending.load(std::memory_order_acquire) == 0) {
    Job& oldest = *under_way_.front();
    if (std::vector<Finding> findings = ledger_.Enter(oldest); !findings.empty()) {
      listener_(std::move(findings));
    }
    if (oldest.on_released) oldest.on_released();
    under_way_.pop_front();
  }
  released_.notify_all();
}

}  // namespace runvow
