// The memory that watched processes share with the relay. docs/architecture.md tells how it is
// used.
//
// The relay makes a folder with one control file. Each process adds a ring file to it. A process
// locks each file, maps it and closes it. The lock lasts as long as the mapping, so its release
// proves to the relay that the process has exited, died or called exec.
#pragma once

#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "events/site.h"
#include "probes/native/include/runvow.h"

namespace runvow::ring {

inline constexpr char kFolderVariable[] = "RUNVOW_RING";
inline constexpr char kControlName[] = "control";
inline constexpr char kRingPrefix[] = "ring-";  // And a number. Under this name a ring is ready.
inline constexpr uint32_t kVersion = 1;

inline constexpr uint64_t kWords = uint64_t{1} << 17;
inline constexpr uint64_t kMaxRecordWords = kWords / 16 - 1;
inline constexpr uint32_t kCells = 1 << 16;  // Sampling sites past these are not filtered.

// The first two fields keep their places in every version.
struct Control {
  uint32_t version;
  std::atomic<uint32_t> missed;  // Processes that could not make a ring.
  uint32_t samples;              // Whether they are wanted.
  std::atomic<uint32_t> next_ring;
  std::atomic<uint32_t> bell;  // A futex, on which the relay sleeps.
  std::atomic<uint32_t> ready_rings;

  void RingBell() {
    bell.fetch_add(1);
    syscall(SYS_futex, &bell, FUTEX_WAKE, 1, nullptr, nullptr, 0);
  }
};

// The first word of a record. A writer swaps it for the mark of a free word, so that from one
// atomic step on the record has an owner and a length, whatever becomes of the writer.
class Header {
 public:
  enum class State : uint8_t { kFree, kReserved, kCommitted };
  enum class Type : uint8_t {
    kEvent,       // Values.
    kSample,      // The value, and the site's count with it, or 0 if the site has no cell.
    kEventSite,   // Values: the line, arity, name, file and function.
    kSampleSite,  // The same, but whether it has a cell in place of the arity.
    kLoss,        // Ring::lost.
    kTestBegin,   // One value: the name.
    kTestEnd,
  };

  constexpr explicit Header(uint64_t word) : word_(word) {}
  // `words` counts the header.
  constexpr Header(Type type, uint64_t words, uint32_t thread, uint32_t site)
      : word_(static_cast<uint64_t>(State::kReserved) | static_cast<uint64_t>(type) << 2 |
              words << 5 | uint64_t{thread} << 21 | uint64_t{site} << 43) {}

  constexpr uint64_t word() const { return word_; }
  constexpr State state() const { return static_cast<State>(word_ & 3); }
  constexpr Type type() const { return static_cast<Type>(word_ >> 2 & 7); }
  constexpr uint64_t words() const { return word_ >> 5 & 0xffff; }
  constexpr uint32_t thread() const { return word_ >> 21 & 0x3fffff; }
  constexpr uint32_t site() const { return word_ >> 43 & (kMaxSites - 1); }
  constexpr uint64_t Committed() const { return word_ + 1; }

 private:
  uint64_t word_;
};

// A value in a record is one word: its tag in the two low bits, and above them the following.
enum class Tag : uint8_t {
  kInteger,
  kObject,
  kText,  // Its size. The bytes follow.
  kWide,  // The runvow_value::kind of a value that takes all of the next word.
};
inline constexpr int kTagBits = 2;

constexpr uint64_t WordsOfText(uint64_t size) {
  return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

enum CellState : uint8_t { kEmpty, kArming, kArmed };

struct Ring {
  // Set before the ring is ready.
  uint64_t salt;
  int64_t started;
  uint64_t pid_namespace;
  int32_t pid;
  uint32_t forked;  // From a process that had emitted events.
  char program[64];
  char command[16];  // As the kernel has it, which exec changes.
  std::atomic<uint32_t> exited;

  // Positions count words, and only grow. Writers set this one; it may lag behind the first free
  // word.
  alignas(128) std::atomic<uint64_t> tail;

  // The relay advances `head`, then marks the words before it as free, then advances `limit`.
  alignas(128) std::atomic<uint64_t> head;
  std::atomic<uint64_t> limit;
  std::atomic<uint64_t> lost;       // Records that were dropped.
  std::atomic<uint64_t> announced;  // While this is less, a kLoss must precede the next record.

  alignas(4096) std::atomic<uint64_t> words[kWords];
  runvow_cell cells[kCells];  // Their pages are allocated as sites come.

  std::atomic<uint64_t>& At(uint64_t position) { return words[position % kWords]; }

  // It names its position, so a writer that was held up for a lap cannot take a word by mistake.
  uint64_t FreeMark(uint64_t position) const { return (position ^ salt) << 2; }
};

// Makes the site send its next value whatever it is.
inline void ResetFilter(runvow_cell& cell) {
  std::atomic_ref(cell.owner).store(0);
  std::atomic_ref(cell.state).store(kEmpty);
}

inline uint64_t CountOf(runvow_cell& cell) {
  return std::atomic_ref(cell.owner_count).load(std::memory_order_acquire) +
         std::atomic_ref(cell.shared_count).load(std::memory_order_acquire);
}

// Process and thread ids mean the same only where this is the same, and not 0.
inline uint64_t PidNamespace() {
  struct stat info{};
  return stat("/proc/self/ns/pid", &info) == 0 ? info.st_ino : 0;
}

}  // namespace runvow::ring
