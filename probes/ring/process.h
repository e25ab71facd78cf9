// This process's tie to the relay. All of it is safe in a signal handler, and needs no C++ library.
#pragma once

#include <atomic>
#include <cstdint>

#include "probes/ring/layout.h"

namespace runvow::ring {

// Lies in memory that the kernel zeroes in a forked child, however it was forked.
struct Process {
  enum State : uint8_t { kDetached, kAttaching, kAttached, kOff };

  runvow_process sampler;
  // Differs from that of each ancestor, so the sites that they defined are defined again. It is 0
  // unless the process is attached.
  std::atomic<uint32_t> generation;
  std::atomic<State> state;
  Ring* ring;
  Control* control;
  std::atomic<uint32_t> event_sites;
  std::atomic<uint32_t> sample_sites;
  std::atomic<uint32_t> cells;       // Those before this one are allocated.
  std::atomic<uint64_t> stalled_at;  // The limit at which a writer gave up waiting.
};

inline Process& Self() {
  return *reinterpret_cast<Process*>(__atomic_load_n(&runvow_self, __ATOMIC_ACQUIRE));
}

// Makes this process's ring if it has none yet. Null if the process is not watched.
Process* Attach();

// From now on, a forked child starts with an epoch.
void NoteEvents();

bool RelayIsGone();
void TurnOff(Process& process);

}  // namespace runvow::ring
