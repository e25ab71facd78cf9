/* Breaks OpenClose now and then, on a file that is named by the time, and emits nothing else. */
#include <runvow.h>
#include <time.h>

int main(void) {
  for (int i = 0; i < 100; ++i) {
    const struct timespec pause = {0, 20000000 + i * 170000};
    nanosleep(&pause, NULL);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    RUNVOW_EMIT("write", runvow_int(now.tv_sec * 1000000000 + now.tv_nsec));
  }
  return 0;
}
