/* Counts the lines of its arguments, and forgets to close a file that is empty. */
#include <runvow.h>
#include <stdio.h>

static long count_lines(const char* path) {
  FILE* file = fopen(path, "r");
  if (file == NULL) return 0;
  RUNVOW_EMIT("open", runvow_object(file));
  int c = fgetc(file);
  if (c == EOF) return 0;
  long lines = 0;
  for (; c != EOF; c = fgetc(file)) lines += c == '\n';
  RUNVOW_EMIT("close", runvow_object(file));
  fclose(file);
  return lines;
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) printf("%ld %s\n", count_lines(argv[i]), argv[i]);
  return 0;
}
