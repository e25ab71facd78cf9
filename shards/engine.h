// Admits batches, runs them through the shards, and gives their findings in the order of admission.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "events/finding.h"
#include "events/stream.h"
#include "shards/job.h"
#include "shards/ledger.h"
#include "shards/router.h"

namespace runvow {

struct EngineOptions {
  uint32_t shards = 1;   // With 1, batches are processed on the thread that admits them.
  double threshold = 1;  // An anomaly needs a drop above this.
};

// Half the cores, as the other half parses or receives.
uint32_t DefaultShards();

class Worker;

// Thread-safe. Locks are taken for each batch, never for each event.
class Engine final : public Destination {
 public:
  // Called by one thread at a time, in order. It must not call the engine.
  using Listener = std::function<void(std::vector<Finding>)>;

  // One thread at a time may use a stream. One that is dropped before its end counts as broken.
  class Stream {
   public:
    ~Stream();

    // Returns at once: the caller bounds how many batches it has under way. `on_released` is
    // called, perhaps on another thread, once the listener has had the batch's findings; it must
    // not call the engine. After an error it is not called, and the stream has ended as broken.
    absl::Status Admit(const BatchPtr& batch, std::function<void()> on_released);

   private:
    friend class Engine;
    Stream(Engine& engine, uint64_t id, const StreamInfo& info);

    Engine& engine_;
    Router router_;
    bool ended_ = false;
  };

  // The spec must outlive the engine.
  Engine(const Spec& spec, EngineOptions options, Listener listener);
  ~Engine() override;

  std::unique_ptr<Stream> OpenStream(const StreamInfo& info);

  // Its Push() waits while the shards are behind.
  std::unique_ptr<StreamSink> Open(const StreamInfo& info) override;
  absl::Status Drain() override;

  // Covers just the batches whose findings the listener has had. `at_that_point` runs before it
  // gets more.
  Summary Summarize(const std::function<void()>& at_that_point = [] {}) const;

  const Spec& spec() const { return spec_; }

 private:
  class Sink;

  void Submit(std::unique_ptr<Job> job);
  void Pass(Job& job);
  void AwaitBacklog(size_t most);

  const Spec& spec_;
  const EngineOptions options_;
  const Listener listener_;
  std::atomic<uint64_t> next_stream_ = 0;

  std::mutex admission_mutex_;  // Gives jobs their order. Taken before `merge_mutex_`.
  std::vector<std::unique_ptr<Worker>> workers_;

  mutable std::mutex merge_mutex_;
  std::condition_variable released_;
  std::deque<std::unique_ptr<Job>> under_way_;
  Ledger ledger_;
};

}  // namespace runvow
