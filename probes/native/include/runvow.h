/* Emits events and samples from a C program, from any thread or signal handler. Link with -lrunvow.
 * Outside `runvow run`, every call returns at once.
 *
 *   RUNVOW_EMIT("open", runvow_object(file), runvow_text(mode));
 *   RUNVOW_GARBAGE(runvow_object(file));
 *   RUNVOW_SAMPLE(length);
 *
 * Emit a release (close, unlock, free) before the call, and an acquisition after it: then the
 * events of all threads come in the order in which the threads really synchronised.
 *
 * No call changes errno, allocates from the heap, or keeps a file descriptor open. */
#ifndef RUNVOW_H_
#define RUNVOW_H_

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RUNVOW_API __attribute__((visibility("default")))

enum { RUNVOW_INTEGER, RUNVOW_OBJECT, RUNVOW_TEXT, RUNVOW_LARGE /* An integer above INT64_MAX. */ };

typedef struct runvow_value {
  uint32_t kind;
  uint32_t size; /* Of text. */
  uint64_t bits; /* The integer, or the address of the object or text. */
} runvow_value;

static inline runvow_value runvow_int(int64_t number) {
  const runvow_value value = {RUNVOW_INTEGER, 0, (uint64_t)number};
  return value;
}

static inline runvow_value runvow_uint(uint64_t number) {
  const runvow_value value = {number > INT64_MAX ? RUNVOW_LARGE : RUNVOW_INTEGER, 0, number};
  return value;
}

/* Known by its address, until it is garbage. It is never read. */
static inline runvow_value runvow_object(const volatile void* address) {
  const runvow_value value = {RUNVOW_OBJECT, 0, (uintptr_t)address};
  return value;
}

/* An event whose record would take 64 KiB or more is counted as lost. */
static inline runvow_value runvow_bytes(const void* bytes, size_t size) {
  const runvow_value value = {RUNVOW_TEXT, size > UINT32_MAX ? UINT32_MAX : (uint32_t)size,
                              (uintptr_t)bytes};
  return value;
}

/* A null pointer is the empty text. */
static inline runvow_value runvow_text(const char* text) {
  return runvow_bytes(text, text ? strlen(text) : 0);
}

/* A place that emits one event or samples one variable. The macros make one for each use. If you
 * make your own, keep it and its strings for as long as you use it. */
typedef struct runvow_site {
  uint64_t ticket; /* RUNVOW_NEW_SITE at first, and then the probe's. */
  const char* name;
  const char* file;
  const char* function;
  uint32_t line;
  uint32_t arity;
} runvow_site;

#define RUNVOW_NEW_SITE UINT64_MAX

/* `values` has site->arity entries. */
RUNVOW_API void runvow_emit(runvow_site* site, const runvow_value* values);

/* Findings between these two name the test. */
RUNVOW_API void runvow_test_begin(const char* name);
RUNVOW_API void runvow_test_end(void);

/* RUNVOW_EMIT(name, values...). The name must be a string literal. */
#define RUNVOW_EMIT(...) RUNVOW_EMIT_PADDED_(__VA_ARGS__, runvow_int(0))
#define RUNVOW_EMIT_PADDED_(name, ...)                                                  \
  do {                                                                                  \
    const runvow_value runvow_values_[] = {__VA_ARGS__};                                \
    static runvow_site runvow_site_ = {                                                 \
        RUNVOW_NEW_SITE, "" name,  __FILE__,                                            \
        __func__,        __LINE__, sizeof runvow_values_ / sizeof *runvow_values_ - 1}; \
    runvow_emit(&runvow_site_, runvow_values_);                                         \
  } while (0)

/* The value is gone. If it comes again, it is another. Emit this before the memory is freed. */
#define RUNVOW_GARBAGE(value) RUNVOW_EMIT("garbage", value)

/* Under `runvow run --invariants`, learns the range of an integer expression at this line.
 * Any other type does not compile. */
#define RUNVOW_SAMPLE(expression)                                              \
  do {                                                                         \
    static runvow_site runvow_site_ = {RUNVOW_NEW_SITE, #expression, __FILE__, \
                                       __func__,        __LINE__,    0};       \
    runvow_sample(&runvow_site_, (int64_t)((expression) | 0));                 \
  } while (0)

/* The rest is here only so that a sample which teaches nothing needs no call. */

/* The filter of one sampling site, in memory that the relay reads. */
typedef struct runvow_cell {
  uint64_t first; /* With `fixed`, the mask of all that was sent. */
  uint64_t fixed;
  uint64_t owner; /* The thread that sent `first`. It counts without an atomic operation. */
  uint64_t owner_count;
  uint64_t shared_count;
  uint64_t state;
  uint64_t padding[2];
} runvow_cell;

/* A forked child finds it zeroed. */
typedef struct runvow_process {
  uint32_t sampling; /* The upper half of the tickets whose lower half indexes `cells`. */
  uint32_t unsampled;
  runvow_cell* cells;
} runvow_process;

RUNVOW_API extern runvow_process* runvow_self;
RUNVOW_API void runvow_sample_slowly(runvow_site* site, int64_t value);

static inline void runvow_sample(runvow_site* site, int64_t value) {
  const runvow_process* self = __atomic_load_n(&runvow_self, __ATOMIC_ACQUIRE);
  const uint64_t ticket = __atomic_load_n(&site->ticket, __ATOMIC_ACQUIRE);
  if (__builtin_expect(ticket >> 32 == __atomic_load_n(&self->sampling, __ATOMIC_ACQUIRE), 1)) {
    runvow_cell* cell = self->cells + (uint32_t)ticket;
    const uint64_t stranger =
        __atomic_load_n(&cell->owner, __ATOMIC_ACQUIRE) ^ (uintptr_t)__builtin_thread_pointer();
    const uint64_t news = ((uint64_t)value ^ __atomic_load_n(&cell->first, __ATOMIC_RELAXED)) &
                          __atomic_load_n(&cell->fixed, __ATOMIC_RELAXED);
    if (__builtin_expect((stranger | news) == 0, 1)) {
      __atomic_store_n(&cell->owner_count,
                       __atomic_load_n(&cell->owner_count, __ATOMIC_RELAXED) + 1, __ATOMIC_RELEASE);
      return;
    }
  } else if (__atomic_load_n(&self->unsampled, __ATOMIC_RELAXED)) {
    return;
  }
  runvow_sample_slowly(site, value);
}

#ifdef __cplusplus
}
#endif

#endif /* RUNVOW_H_ */
