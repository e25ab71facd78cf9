// Keeps a probe's system calls from showing in the program.
#pragma once

#include <pthread.h>

#include <cerrno>
#include <ctime>

namespace runvow::ring {

// While it lives, the thread cannot be cancelled. Afterwards errno is as it was.
class Undisturbed {
 public:
  Undisturbed() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed() {
    pthread_setcancelstate(cancel_state_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int cancel_state_ = 0;
};

inline constexpr timespec kShortNap = {0, 20'000};
inline constexpr timespec kLongNap = {0, 1'000'000};

// Signals do not shorten it.
inline void Nap(timespec length) {
  while (nanosleep(&length, &length) != 0 && errno == EINTR) {
  }
}

}  // namespace runvow::ring
