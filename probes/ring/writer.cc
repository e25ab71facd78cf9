#include "probes/ring/writer.h"

#include "probes/ring/undisturbed.h"

namespace runvow::ring {
namespace {

// Patience is counted in naps, so that time during which the whole job is stopped does not count.
constexpr int kShortNaps = 50;
constexpr int kNaps = kShortNaps + 2000;
constexpr int kNapsPerCheck = 50;

// The relay cannot pass a record that this thread reserved before a signal interrupted it.
bool BlocksItself(Ring& ring, uint32_t thread) {
  const uint64_t head = ring.head.load();
  const Header oldest(ring.At(head).load());
  return oldest.state() == Header::State::kReserved && oldest.thread() == thread &&
         ring.head.load() == head;
}

// Returns whether the relay moved the limit.
bool AwaitProgress(Process& process, uint64_t limit, uint32_t thread) {
  if (process.stalled_at == limit) return false;
  const Undisturbed undisturbed;
  process.control->RingBell();
  for (int naps = 1; process.ring->limit == limit; ++naps) {
    if (naps % kNapsPerCheck == 0 && RelayIsGone()) TurnOff(process);
    if (naps == kNaps) process.stalled_at = limit;
    if (process.state == Process::kOff || process.stalled_at == limit ||
        BlocksItself(*process.ring, thread)) {
      return false;
    }
    Nap(naps <= kShortNaps ? kShortNap : kLongNap);
  }
  return true;
}

}  // namespace

uint32_t LookUpThread() { return static_cast<uint32_t>(syscall(SYS_gettid)); }

void RecordWriter::WakeRelay(Process& process) {
  const int saved = errno;
  process.control->RingBell();
  errno = saved;
}

// Walks from record to record up to the first free word, and takes it.
uint64_t RecordWriter::Search(Process& process, Header header) {
  Ring& ring = *process.ring;
  for (uint64_t position = ring.tail.load(std::memory_order_relaxed);;) {
    const uint64_t limit = ring.limit.load(std::memory_order_acquire);
    const Header seen(ring.At(position).load(std::memory_order_acquire));
    const uint64_t head = ring.head.load(std::memory_order_acquire);
    if (position < head) {  // What was seen there may be of a later lap.
      position = head;
    } else if (position + header.words() > limit) {
      if (!AwaitProgress(process, limit, header.thread())) return kDropped;
    } else if (TryReserve(ring, position, header)) {
      return position;
    } else if (seen.state() != Header::State::kFree && seen.words() > 0) {
      position += seen.words();
    } else if (seen.word() != ring.FreeMark(position)) {
      return kDropped;  // The program has overwritten the ring.
    }
  }
}

uint64_t RecordWriter::ReserveSlowly(Process& process, Header header) {
  Ring& ring = *process.ring;
  bool may_follow = header.words() <= kMaxRecordWords;
  uint64_t announced = ring.announced;
  if (const uint64_t lost = ring.lost; may_follow && lost != announced) {
    const Header notice(Header::Type::kLoss, 2, header.thread(), 0);
    const uint64_t at = Search(process, notice);
    may_follow = at != kDropped;
    if (may_follow) {
      ring.At(at + 1).store(lost, std::memory_order_relaxed);
      ring.At(at).store(notice.Committed(), std::memory_order_release);
      while (announced < lost && !ring.announced.compare_exchange_weak(announced, lost)) {
      }
    }
  }
  const uint64_t position = may_follow ? Search(process, header) : kDropped;
  if (position == kDropped) CountLoss(process);
  return position;
}

}  // namespace runvow::ring
