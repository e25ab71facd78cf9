// Tells ThreadSanitizer that an object passes between threads, where a library's fences or system
// calls hide that from it. In other builds these do nothing.
#pragma once

#ifdef RUNVOW_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace runvow {

template <typename T>
T* HandOver(T* object) {
#ifdef RUNVOW_TSAN
  __tsan_release(object);
#endif
  return object;
}

template <typename T>
T* TakeOver(T* object) {
#ifdef RUNVOW_TSAN
  __tsan_acquire(object);
#endif
  return object;
}

}  // namespace runvow
