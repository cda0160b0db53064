typedef short i16x8 __attribute__((vector_size(16)));
typedef char i8x16 __attribute__((vector_size(16)));
typedef float f32x4 __attribute__((ext_vector_type(4)));

i16x8 mirror(i16x8 a) { return __builtin_shufflevector(a, a, 7, 6, 5, 4, 3, 2, -1, 0); }

i16x8 widen(i16x8 a) {
  i16x8 zero = {0};
  return __builtin_shufflevector(a, zero, 0, 8, 1, 9, 2, 10, 3, 11);
}

f32x4 splat(float x) { return (f32x4)x; }

i8x16 chain(i16x8 a, i16x8 b) {
  i8x16 zipped = (i8x16)__builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  return __builtin_shufflevector(zipped, zipped, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14);
}
