// Runs the example kernels on buffers that end at a page which cannot be touched, and prints a hash
// of what each wrote.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

typedef void Kernel(const void *, void *, size_t);
Kernel split_rgb, merge_rgb, drop_alpha, swap_red_and_blue, split_yuyv, split_four_channels,
    split_points, brightness;

enum { SPAN = 1 << 16 };

static uint8_t *guarded_end(void) {
  uint8_t *start = mmap(0, 2 * SPAN, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + SPAN, SPAN, PROT_NONE);
  return start + SPAN;
}

int main(void) {
  const struct {
    Kernel *run;
    size_t reads, writes;
  } kernels[] = {{split_rgb, 3, 3},         {merge_rgb, 3, 3},  {drop_alpha, 4, 3},
                 {swap_red_and_blue, 4, 4}, {split_yuyv, 4, 4}, {split_four_channels, 8, 8},
                 {split_points, 12, 12},    {brightness, 3, 1}};
  uint8_t *in = guarded_end(), *out = guarded_end();
  for (int i = 1; i <= SPAN; i++) in[-i] = (uint8_t)(i * 2654435761U >> 13);
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    uint64_t hash = 0;
    for (size_t n = 0; n <= 300; n++) {
      memset(out - 4096, 0, 4096);
      kernels[k].run(in - n * kernels[k].reads, out - n * kernels[k].writes, n);
      for (int i = 1; i <= 4096; i++) hash = hash * 1099511628211U + out[-i];
    }
    printf("%llx\n", (unsigned long long)hash);
  }
}
