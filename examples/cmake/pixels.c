// Runs the generated permutations on pixels whose bytes are numbered, and checks where they went.

#include <stdio.h>
#include <string.h>

#include "permutations.h"

static int differs(const char *name, uint8x16_t result, const uint8_t *wanted, size_t count) {
  uint8_t bytes[16];
  vst1q_u8(bytes, result);
  const int is_wrong = memcmp(bytes, wanted, count) != 0;
  printf("%s: %s\n", name, is_wrong ? "wrong" : "right");
  return is_wrong;
}

int main(void) {
  uint8_t pixels[32];
  for (uint8_t byte = 0; byte < 32; ++byte) pixels[byte] = byte;
  const uint8x16_t left = vld1q_u8(pixels), right = vld1q_u8(pixels + 16);

  const uint8_t bgra[] = {2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15};
  const uint8_t planes[] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  const uint8_t alpha[] = {3, 7, 11, 15, 19, 23, 27, 31};
  return differs("rgba_to_bgra", rgba_to_bgra(left), bgra, sizeof bgra) +
         differs("to_planes", to_planes(left), planes, sizeof planes) +
         differs("alphas", alphas(left, right), alpha, sizeof alpha);
}
