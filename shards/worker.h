// A shard with its queue and its thread.
#pragma once

#include <blockingconcurrentqueue.h>

#include <functional>
#include <thread>

#include "shards/job.h"
#include "shards/shard.h"

namespace runvow {

class Worker {
 public:
  // `on_passed` is called after each job. Without `threaded`, Submit() does the work itself.
  Worker(Shard shard, bool threaded, std::function<void(Job&)> on_passed);
  // Finishes the jobs that it has.
  ~Worker();

  // One thread at a time.
  void Submit(Job& job);

 private:
  void Run();

  Shard shard_;
  const std::function<void(Job&)> on_passed_;
  moodycamel::BlockingConcurrentQueue<Job*> queue_;
  moodycamel::ProducerToken token_{queue_};  // The queue keeps order only within one token.
  std::thread thread_;
};

}  // namespace runvow
