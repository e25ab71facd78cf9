/* Programs that make life hard for a probe. Usage: scenarios NAME [ARGUMENT]
 * Unless its name says otherwise, each keeps to OpenClose. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <runvow.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kMany = 200000, kThreads = 4 }; /* So many events go round the ring several times. */

static const char* argument;

static void open_file(long id) { RUNVOW_EMIT("open", runvow_int(id)); }
static void close_file(long id) { RUNVOW_EMIT("close", runvow_int(id)); }
static void write_file(long id, long times) {
  for (; times > 0; --times) RUNVOW_EMIT("write", runvow_int(id));
}
static void use_file(long id, long writes) {
  open_file(id);
  write_file(id, writes);
  close_file(id);
}

static void run_threads(void* (*body)(void*)) {
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, body, NULL);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
}

static void clean(void) { use_file(1, kMany - 2); }

static void* take_turns(void* unused) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  for (int i = 0; i < kMany / 4; ++i) {
    pthread_mutex_lock(&mutex);
    use_file(1, 1);
    pthread_mutex_unlock(&mutex);
    RUNVOW_EMIT("other", runvow_text("racing with all"));
    RUNVOW_SAMPLE(i & 1);
  }
  return unused;
}
static void threads(void) { run_threads(take_turns); }

static void fork_with(pid_t (*fork_function)(void), long faults) {
  open_file(1);
  if (fork_function() == 0) {
    write_file(1, 1);
    close_file(1);
    use_file(2, kMany);
    write_file(2, faults);
    open_file(3);
    close_file(3);
    _exit(0);
  }
  close_file(1);
  wait(NULL);
}
static pid_t fork_without_handlers(void) { return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0); }
static void forks(void) { fork_with(fork, 0); }
static void raw_fork(void) { fork_with(fork_without_handlers, 0); }
static void faulty_child(void) { fork_with(fork, 1); }

static void orphan(void) {
  use_file(1, 0);
  if (fork() != 0) return;
  usleep(200000);
  use_file(2, 0);
}

static void execs(void) {
  open_file(1);
  write_file(1, kMany - 1);
  execl("/proc/self/exe", "scenarios", "clean", NULL);
}

static void dies(void) {
  open_file(1);
  write_file(1, kMany - 1);
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(atoi(argument), SIG_DFL);
  raise(atoi(argument));
}

/* Counts, in a file, the events whose emit has returned. */
static long* emitted;
static void* write_until_killed(void* unused) {
  for (;;) {
    write_file(1, 1);
    if (__atomic_add_fetch(emitted, 1, __ATOMIC_SEQ_CST) == kMany) kill(getpid(), SIGKILL);
  }
  return unused;
}
static void killed_under_load(void) {
  emitted =
      mmap(NULL, sizeof *emitted, PROT_READ | PROT_WRITE, MAP_SHARED, open(argument, O_RDWR), 0);
  open_file(1);
  run_threads(write_until_killed);
}

/* A text on an unreadable page stops a writer after it has reserved its record. */
static char* trap;
static sem_t trapped;
static void (*while_trapped)(void);
static void on_trap(int signal) {
  (void)signal;
  sem_post(&trapped);
  while_trapped();
  mprotect(trap, 1, PROT_READ); /* NOLINT(bugprone-signal-handler): a bare system call. */
}
static void* emit_into_trap(void* unused) {
  RUNVOW_EMIT("other", runvow_bytes(trap, 16));
  return unused;
}
static pthread_t trap_a_writer(void (*action)(void)) {
  trap = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  while_trapped = action;
  sem_init(&trapped, 0, 0);
  signal(SIGSEGV, on_trap);
  pthread_t writer;
  pthread_create(&writer, NULL, emit_into_trap, NULL);
  sem_wait(&trapped);
  return writer;
}
static void end_thread(void) { syscall(SYS_exit, 0); }
static void linger(void) { usleep(200000); }
static void hang(void) { pause(); }
static void writer_dies(void) {
  trap_a_writer(end_thread);
  clean();
}
static void writer_lingers(void) {
  const pthread_t writer = trap_a_writer(linger);
  clean();
  pthread_join(writer, NULL);
}
static void killed_behind_a_writer(void) {
  trap_a_writer(hang);
  use_file(1, 998);
  raise(SIGKILL);
}
static void handler_floods(void) { pthread_join(trap_a_writer(clean), NULL); }

static void relay_stopped(void) {
  open_file(2);
  kill(getppid(), SIGSTOP);
  clean();
  close_file(2);
  puts("finished");
  kill(getppid(), SIGCONT);
  linger();
  write_file(1, 1); /* Its open and close were lost, in part. */
}

static void relay_killed(void) {
  kill(getppid(), SIGKILL);
  clean();
  puts("finished");
}

static void no_room_for_a_ring(void) {
  use_file(1, 0);
  const struct rlimit small = {4096, 4096};
  setrlimit(RLIMIT_FSIZE, &small);
  if (fork() == 0) use_file(2, 0);
  wait(NULL);
}

static void harmless(void) {
  errno = 42;
  clean();
  const int error = errno;
  printf("errno %d, first free descriptor %d\n", error, dup(0));
}

static void faulty_values(void) {
  static char huge[100000];
  runvow_test_begin("kinds");
  RUNVOW_EMIT("write", runvow_int(INT64_MIN));
  RUNVOW_EMIT("write", runvow_uint(UINT64_MAX));
  RUNVOW_EMIT("write", runvow_object((void*)0x1000));
  RUNVOW_EMIT("write", runvow_text("some \x1b[31mlong text"));
  runvow_test_end();
  RUNVOW_EMIT("open", runvow_text("12"));
  RUNVOW_GARBAGE(runvow_int(12));
  RUNVOW_EMIT("other", runvow_bytes(huge, sizeof huge));
}

static void wrong_arity(void) {
  write_file(1, 1);
  RUNVOW_EMIT("close");
  clean();
}

/* Samples the numbers on standard input, and dies. */
static void samples(void) {
  char line[32];
  while (fgets(line, sizeof line, stdin) != NULL) {
    const long n = atol(line);
    RUNVOW_SAMPLE(n);
  }
  raise(SIGKILL);
}

static void awaits_a_signal(void) {
  use_file(1, 1);
  write_file(1, atol(argument));
  puts("ready");
  fflush(stdout);
  sleep(60);
}

#define SCENARIO(name) {#name, name}
static const struct {
  const char* name;
  void (*run)(void);
} kScenarios[] = {
    SCENARIO(clean),
    SCENARIO(threads),
    SCENARIO(forks),
    SCENARIO(raw_fork),
    SCENARIO(faulty_child),
    SCENARIO(orphan),
    SCENARIO(execs),
    SCENARIO(dies),
    SCENARIO(killed_under_load),
    SCENARIO(writer_dies),
    SCENARIO(writer_lingers),
    SCENARIO(killed_behind_a_writer),
    SCENARIO(handler_floods),
    SCENARIO(relay_stopped),
    SCENARIO(relay_killed),
    SCENARIO(no_room_for_a_ring),
    SCENARIO(harmless),
    SCENARIO(faulty_values),
    SCENARIO(wrong_arity),
    SCENARIO(samples),
    SCENARIO(awaits_a_signal),
};

int main(int argc, char** argv) {
  argument = argc > 2 ? argv[2] : "";
  for (size_t i = 0; argc > 1 && i < sizeof kScenarios / sizeof *kScenarios; ++i) {
    if (strcmp(argv[1], kScenarios[i].name) != 0) continue;
    kScenarios[i].run();
    return 0;
  }
  return 64;
}
