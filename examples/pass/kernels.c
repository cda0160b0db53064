// Plain loops that the pass speeds up. Each handles n items, and touches at most 16 n bytes.
#include <stddef.h>
#include <stdint.h>

void split_rgb(const uint8_t *restrict pixels, uint8_t *restrict planes, size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t colour = 0; colour < 3; colour++) planes[colour * n + i] = pixels[3 * i + colour];
}

void merge_rgb(const uint8_t *restrict planes, uint8_t *restrict pixels, size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t colour = 0; colour < 3; colour++) pixels[3 * i + colour] = planes[colour * n + i];
}

void drop_alpha(const uint8_t *restrict rgba, uint8_t *restrict rgb, size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t colour = 0; colour < 3; colour++) rgb[3 * i + colour] = rgba[4 * i + colour];
}

void swap_red_and_blue(const uint8_t *restrict rgba, uint8_t *restrict bgra, size_t n) {
  for (size_t i = 0; i < 4 * n; i += 4) {
    bgra[i] = rgba[i + 2];
    bgra[i + 1] = rgba[i + 1];
    bgra[i + 2] = rgba[i];
    bgra[i + 3] = rgba[i + 3];
  }
}

void split_yuyv(const uint8_t *restrict yuyv, uint8_t *restrict planes, size_t n) {
  for (size_t i = 0; i < n; i++) {
    planes[2 * i] = yuyv[4 * i];
    planes[2 * i + 1] = yuyv[4 * i + 2];
    planes[2 * n + i] = yuyv[4 * i + 1];
    planes[3 * n + i] = yuyv[4 * i + 3];
  }
}

void split_four_channels(const int16_t *restrict frames, int16_t *restrict tracks, size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t track = 0; track < 4; track++) tracks[track * n + i] = frames[4 * i + track];
}

void split_points(const float *restrict points, float *restrict axes, size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t axis = 0; axis < 3; axis++) axes[axis * n + i] = points[3 * i + axis];
}

void brightness(const uint8_t *restrict rgb, uint8_t *restrict grey, size_t n) {
  for (size_t i = 0; i < n; i++)
    grey[i] = (uint8_t)((rgb[3 * i] + 2 * rgb[3 * i + 1] + rgb[3 * i + 2]) / 4);
}
