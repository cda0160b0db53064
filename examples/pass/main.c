// Splits an image into planes and merges them again, which must give the image back.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

void split_rgb(const uint8_t *pixels, uint8_t *planes, size_t n);
void merge_rgb(const uint8_t *planes, uint8_t *pixels, size_t n);

enum { PIXELS = 1000 };

int main(void) {
  static uint8_t image[3 * PIXELS], planes[3 * PIXELS], merged[3 * PIXELS];
  for (size_t i = 0; i < sizeof image; i++) image[i] = (uint8_t)(i % 251);
  split_rgb(image, planes, PIXELS);
  merge_rgb(planes, merged, PIXELS);
  const int is_right = planes[PIXELS] == image[1] && memcmp(image, merged, sizeof image) == 0;
  puts(is_right ? "right" : "wrong");
  return !is_right;
}
