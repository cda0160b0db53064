// timer BEFORE.so AFTER.so ITEMS NAME...: runs each kernel from both libraries in turn, and prints
// the cycles of the fastest call of each. It fails if their outputs differ.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void Kernel(const void *, void *, size_t);

enum { BYTES = 8192, ROUNDS = 300, CALLS = 200, CHAIN = 2000 };

// Loads and stores that lie a multiple of 4 KiB apart stall each other.
static _Alignas(4096) struct {
  uint8_t in[BYTES], gap[2048], out[BYTES], expected[BYTES];
} memory;

// A multiplication takes three cycles on every processor that is modelled, so this is a clock.
static void multiply(const void *in, void *out, size_t count) {
  (void)in, (void)out;
  for (size_t product = 1; count; count--) __asm__ volatile("imul %0, %0" : "+r"(product));
}

static void race(Kernel *kernel, size_t items, double *fastest) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int call = 0; call < CALLS; call++) kernel(memory.in, memory.out, items);
  clock_gettime(CLOCK_MONOTONIC, &end);
  const double taken = 1e9 * (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec);
  if (taken < *fastest) *fastest = taken;
}

int main(int count, char **words) {
  void *libraries[] = {dlopen(words[1], RTLD_NOW), dlopen(words[2], RTLD_NOW)};
  const size_t items = strtoul(words[3], NULL, 10);
  for (int i = 0; i < BYTES; i++) memory.in[i] = (uint8_t)rand();
  for (char **name = words + 4; name < words + count; name++) {
    Kernel *before = dlsym(libraries[0], *name), *after = dlsym(libraries[1], *name);
    memset(memory.expected, 0, BYTES), memset(memory.out, 0, BYTES);
    before(memory.in, memory.expected, items), after(memory.in, memory.out, items);
    if (memcmp(memory.expected, memory.out, BYTES)) return printf("%s differs\n", *name), 1;
    double old = 1e18, new = 1e18, clock = 1e18;
    for (int round = 0; round < ROUNDS; round++)
      race(before, items, &old), race(after, items, &new), race(multiply, CHAIN, &clock);
    printf("%f %f\n", 3 * CHAIN * old / clock, 3 * CHAIN * new / clock);
  }
}
