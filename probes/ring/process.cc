#include "probes/ring/process.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "probes/ring/undisturbed.h"

namespace runvow::ring {
namespace {

constexpr int kLockTries = 2000;

// A forked child inherits these.
Process before_joining;
char folder[PATH_MAX - 64];
Control* control = nullptr;
uint32_t generations = 0;
std::atomic<bool> has_events = false;

class Path {
 public:
  explicit Path(const char* name) { stpcpy(stpcpy(stpcpy(text_, folder), "/"), name); }
  Path(const char* prefix, uint32_t number) : Path(prefix) {
    char* end = text_ + strlen(text_);
    for (uint32_t unit = 1000000000; unit > 0; unit /= 10) {
      *end++ = static_cast<char>('0' + number / unit % 10);
    }
    *end = 0;
  }

  const char* text() const { return text_; }

 private:
  char text_[PATH_MAX];
};

// Closes the file. Its lock stays with the mapping.
template <typename T>
T* LockAndMap(int file) {
  // The relay takes the lock for an instant, to see whether anyone else has it.
  bool locked = flock(file, LOCK_SH | LOCK_NB) == 0;
  for (int tries = 0; !locked && tries < kLockTries; ++tries) {
    Nap(kLongNap);
    locked = flock(file, LOCK_SH | LOCK_NB) == 0;
  }
  void* memory =
      locked ? mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  return memory == MAP_FAILED ? nullptr : static_cast<T*>(memory);
}

// Once in a program's life. Returns the state that its forked children will find zeroed.
Process* Join() {
  const char* name = secure_getenv(kFolderVariable);
  if (name == nullptr || strlen(name) >= sizeof folder) return nullptr;
  stpcpy(folder, name);
  const int file = open(Path(kControlName).text(), O_RDWR | O_CLOEXEC);
  control = file < 0 ? nullptr : LockAndMap<Control>(file);
  if (control == nullptr) return nullptr;
  void* page =
      mmap(nullptr, sizeof(Process), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (control->version == kVersion && page != MAP_FAILED &&
      madvise(page, sizeof(Process), MADV_WIPEONFORK) == 0) {
    return static_cast<Process*>(page);
  }
  ++control->missed;
  return nullptr;
}

void Fill(Ring& ring) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  ring.started = now.tv_sec * 1000000000 + now.tv_nsec;
  ring.salt = static_cast<uint64_t>(ring.started) * 0x9e3779b97f4a7c15;
  ring.pid = getpid();
  ring.pid_namespace = PidNamespace();
  ring.forked = has_events ? 1 : 0;
  strncpy(ring.program, program_invocation_short_name, sizeof ring.program - 1);
  prctl(PR_GET_NAME, ring.command);
  ring.limit = kWords;
  for (uint64_t position = 0; position < kWords; ++position) {
    ring.At(position).store(ring.FreeMark(position), std::memory_order_relaxed);
  }
}

Ring* MakeRing() {
  rlimit file_size{};
  if (getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < sizeof(Ring)) {
    return nullptr;  // SIGXFSZ.
  }
  const uint32_t number = control->next_ring++;
  const Path unready("new-", number);
  const int file = open(unready.text(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file < 0) return nullptr;
  // A page that is allocated only when it is touched raises SIGBUS once the file system is full.
  const bool sized = fchmod(file, S_IRUSR | S_IWUSR) == 0 && ftruncate(file, sizeof(Ring)) == 0 &&
                     posix_fallocate(file, 0, offsetof(Ring, cells)) == 0;
  Ring* ring = LockAndMap<Ring>(file);
  if (ring != nullptr && sized && madvise(ring, sizeof(Ring), MADV_DONTFORK) == 0) {
    madvise(ring, offsetof(Ring, cells), MADV_POPULATE_WRITE);
    Fill(*ring);
    if (rename(unready.text(), Path(kRingPrefix, number).text()) == 0) return ring;
  }
  if (ring != nullptr) munmap(ring, sizeof(Ring));
  unlink(unready.text());
  return nullptr;
}

// The caller has made the state kAttaching.
void Connect(Process& process) {
  Ring* ring = RelayIsGone() ? nullptr : MakeRing();
  if (ring == nullptr) {
    ++control->missed;
    TurnOff(process);
    return;
  }
  process.ring = ring;
  process.control = control;
  process.sampler.cells = ring->cells;
  process.generation = ++generations;
  if (control->samples != 0) {
    std::atomic_ref(process.sampler.sampling).store(generations);
  } else {
    std::atomic_ref(process.sampler.unsampled).store(1);
  }
  process.state = Process::kAttached;
  ++control->ready_rings;
  control->RingBell();
}

void AttachOrWait() {
  const Undisturbed undisturbed;
  // A handler that emitted now would wait for its own thread.
  sigset_t all;
  sigset_t old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  for (Process* process = &Self(); process->state <= Process::kAttaching; process = &Self()) {
    Process::State detached = Process::kDetached;
    if (!process->state.compare_exchange_strong(detached, Process::kAttaching)) {
      Nap(kShortNap);
    } else if (process != &before_joining) {
      Connect(*process);
    } else if (Process* joined = Join()) {
      __atomic_store_n(&runvow_self, &joined->sampler, __ATOMIC_RELEASE);
    } else {
      TurnOff(before_joining);
    }
  }
  pthread_sigmask(SIG_SETMASK, &old, nullptr);
}

[[gnu::constructor(101)]] void OnStart() { Attach(); }

[[gnu::destructor(101)]] void OnExit() {
  const Process& process = Self();
  if (process.state == Process::kAttached) process.ring->exited = 1;
}

}  // namespace

Process* Attach() {
  if (Self().state <= Process::kAttaching) AttachOrWait();
  return Self().state == Process::kAttached ? &Self() : nullptr;
}

void NoteEvents() { has_events = true; }

// The relay holds a lock on its folder for as long as it lives.
bool RelayIsGone() {
  const int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file < 0) return errno == ENOENT;
  const bool gone = flock(file, LOCK_SH | LOCK_NB) == 0;
  close(file);
  return gone;
}

void TurnOff(Process& process) {
  process.state = Process::kOff;
  process.generation = 0;
  std::atomic_ref(process.sampler.unsampled).store(1);
  std::atomic_ref(process.sampler.sampling).store(0);
}

}  // namespace runvow::ring

runvow_process* runvow_self = &runvow::ring::before_joining.sampler;
