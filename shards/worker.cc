#include "shards/worker.h"

#include <new>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace runvow {
namespace {

// The queue orders its hand-over by fences, which ThreadSanitizer does not follow.
void AnnotateHandOver([[maybe_unused]] Job* job, [[maybe_unused]] bool giving) {
#ifdef __SANITIZE_THREAD__
  giving ? __tsan_release(job) : __tsan_acquire(job);
#endif
}

}  // namespace

Worker::Worker(Shard shard, bool threaded, std::function<void(Job&)> on_passed)
    : shard_(std::move(shard)), on_passed_(std::move(on_passed)) {
  if (threaded) thread_ = std::thread(&Worker::Run, this);
}

Worker::~Worker() {
  if (!thread_.joinable()) return;
  queue_.enqueue(token_, nullptr);
  thread_.join();
}

void Worker::Submit(Job& job) {
  if (thread_.joinable()) {
    AnnotateHandOver(&job, /*giving=*/true);
    if (!queue_.enqueue(token_, &job)) throw std::bad_alloc();
    return;
  }
  shard_.Process(job);
  on_passed_(job);
}

void Worker::Run() {
  while (true) {
    Job* job = nullptr;
    queue_.wait_dequeue(job);
    if (job == nullptr) return;
    AnnotateHandOver(job, /*giving=*/false);
    shard_.Process(*job);
    on_passed_(*job);
  }
}

}  // namespace runvow
