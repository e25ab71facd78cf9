#include "shards/worker.h"

#include <new>

#include "events/hand_over.h"

namespace runvow {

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
    if (!queue_.enqueue(token_, HandOver(&job))) throw std::bad_alloc();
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
    shard_.Process(*TakeOver(job));
    on_passed_(*job);
  }
}

}  // namespace runvow
