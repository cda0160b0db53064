// The parts of the AIE API's vectors that emitted code uses, with the API's limits on their sizes.
#pragma once
#include <string.h>

#include "../aie.h"

using int8 = int8_t;
using uint8 = uint8_t;
using int16 = int16_t;
using uint16 = uint16_t;
using int32 = int32_t;
using uint32 = uint32_t;
using bfloat16 = __bf16;

namespace aie {
template <class T, unsigned N> struct vector {
  static_assert(sizeof(T) * N >= 16 && (N & (N - 1)) == 0);
  uint8_t bytes[sizeof(T) * N] = {};

  vector() = default;
  vector(v16int32 native) {
    static_assert(__is_same(vector, vector<int32, 16>));
    memcpy(bytes, &native, 64);
  }
  v16int32 to_native() const {
    static_assert(__is_same(vector, vector<int32, 16>));
    return __builtin_bit_cast(v16int32, bytes);
  }
  template <class U> auto cast_to() const {
    return __builtin_bit_cast(vector<U, sizeof bytes / sizeof(U)>, *this);
  }
  template <unsigned M> vector<T, M> grow() const {
    vector<T, M> whole;
    whole.insert(0, *this);
    return whole;
  }
  template <unsigned M> vector<T, M> extract(unsigned at) const {
    static_assert(M <= N);
    vector<T, M> part;
    memcpy(part.bytes, bytes + at * sizeof part, sizeof part);
    return part;
  }
  template <unsigned M> void insert(unsigned at, const vector<T, M> &part) {
    static_assert(M <= N);
    memcpy(bytes + at * sizeof part, &part, sizeof part);
  }
};
} // namespace aie
