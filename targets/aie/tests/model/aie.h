// Peano's types and intrinsics, modelled for a host Clang. Define AIE2 for that generation.
// Overloads that are traps in the real headers are deleted here, so that no use of one compiles.
#pragma once

#include <stdint.h>

#define VECTOR(name, lane, bytes) typedef lane name __attribute__((vector_size(bytes)))
VECTOR(v64uint8, uint8_t, 64);
VECTOR(v64int8, int8_t, 64);
VECTOR(v128int8, int8_t, 128);
VECTOR(v32int16, int16_t, 64);
VECTOR(v64int16, int16_t, 128);
VECTOR(v32uint16, uint16_t, 64);
VECTOR(v32uint8, uint8_t, 32);
// Lanes of other widths stand in for 4 bits.
VECTOR(v64uint4, uint16_t, 32);
VECTOR(v128uint4, int64_t, 64);
VECTOR(v8int32, int32_t, 32);
VECTOR(v2int32, int32_t, 8);
VECTOR(v16int32, int32_t, 64);
VECTOR(v32int32, int32_t, 128);
VECTOR(v8int64, int32_t, 64);
VECTOR(v16int64, int32_t, 128);
VECTOR(v4bfloat16, __bf16, 8);
VECTOR(v32bfloat16, __bf16, 64);
VECTOR(v64bfloat16, __bf16, 128);
VECTOR(v16float, float, 64);
VECTOR(v32float, float, 128);
// Accumulators have lane types that no vector above has, so that overloads tell them apart.
VECTOR(v16acc32, uint32_t, 64);
VECTOR(v32acc32, uint32_t, 128);
VECTOR(v8acc64, uint64_t, 64);
VECTOR(v16acc64, uint64_t, 128);
VECTOR(v16accfloat, double, 64);
VECTOR(v32accfloat, double, 128);
#ifndef AIE2
VECTOR(v64acc32, uint32_t, 256);
VECTOR(v32acc64, uint64_t, 256);
VECTOR(v64accfloat, double, 256);
#endif
#undef VECTOR

namespace aie_model {

// A mode transposes blocks of rows x columns lanes. With no rows, it reverses them instead.
struct Block {
  int bytes, rows, columns;
};
inline constexpr Block BLOCKS[] = {
    {1, 64, 2}, {2, 32, 2}, {4, 16, 2}, {8, 8, 2},  {16, 4, 2}, {32, 2, 2}, {16, 2, 4}, {8, 2, 8},
    {4, 2, 16}, {2, 2, 32}, {1, 2, 64}, {64, 1, 2}, {2, 16, 4}, {2, 4, 16}, {2, 8, 4},  {2, 4, 8},
    {4, 8, 4},  {4, 4, 8},  {4, 4, 4},  {1, 8, 8},  {1, 16, 4}, {1, 4, 16}, {2, 0, 2},  {2, 4, 4},
    {2, 4, 2},  {2, 2, 4},  {2, 8, 2},  {2, 2, 8},  {2, 16, 2}, {2, 2, 16}, {1, 8, 4},  {1, 4, 8},
    {4, 8, 2},  {4, 2, 8},  {8, 4, 2},  {8, 2, 4},  {2, 8, 8},  {4, 0, 16}, {1, 0, 4},  {8, 4, 4}};

inline int shuffled(int mode, int byte) {
  for (Block block : BLOCKS) {
    int lanes = (block.rows ? block.rows : 1) * block.columns;
    int modes = lanes * block.bytes > 64 ? 2 : 1;
    if (mode < modes) {
      int lane = (mode * 64 + byte) / block.bytes, place = lane % lanes;
      int from =
          block.rows ? place % block.rows * block.columns + place / block.rows : lanes - 1 - place;
      return (lane - place + from) * block.bytes + byte % block.bytes;
    }
    mode -= modes;
  }
  __builtin_trap();
}

// Byte i of the result is byte from(i) of a and b laid end to end.
template <class Result, class Operand, class From>
Result pick(const Operand &a, const Operand &b, From from) {
  Result result;
  for (unsigned i = 0; i < sizeof(Result); i++) {
    unsigned at = from(i);
    const Operand &operand = at < sizeof(Operand) ? a : b;
    ((uint8_t *)&result)[i] = ((const uint8_t *)&operand)[at % sizeof(Operand)];
  }
  return result;
}

template <class Result, class Operand> Result repeat(const Operand &a, int width, int lane) {
  return pick<Result>(a, a, [=](int i) { return lane * width + i % width; });
}

template <class Result, class Operand> Result join(const Operand &low, const Operand &high) {
  return pick<Result>(low, high, [](int i) { return i; });
}

template <class V> V by_mode(V a, V b, int mode) {
  return pick<V>(a, b, [=](int i) { return shuffled(mode, i); });
}

template <class V> V blend(V a, V b, int width, unsigned long long mask) {
  return pick<V>(a, b, [=](int i) { return i + 64 * (mask >> (i / width) & 1); });
}

} // namespace aie_model

inline v16int32 shuffle(v16int32 a, v16int32 b, unsigned mode) {
  return aie_model::by_mode(a, b, mode);
}
template <class V> V shuffle(V a, unsigned mode) { return aie_model::by_mode(a, V{}, mode); }

inline v16int32 shiftx(v16int32 a, v16int32 b, int step, int bytes) {
  if (step < 0 || step > 4) __builtin_trap();
  // Nobody has confirmed what other amounts give.
  if (bytes < 0 || bytes > 63) return ~a;
  auto from = [=](int i) { return step && i + bytes < 64 ? i + (2 << step) : i + bytes; };
  return aie_model::pick<v16int32>(a, b, from);
}
inline v16int32 shift_bytes(v16int32 a, v16int32 b, unsigned n) { return shiftx(a, b, 0, n); }
template <class V> V shift(V, V, unsigned) = delete;

inline v64uint8 sel(v64uint8 a, v64uint8 b, unsigned long long mask) {
  return aie_model::blend(a, b, 1, mask);
}
inline v32int16 sel(v32int16 a, v32int16 b, unsigned m) { return aie_model::blend(a, b, 2, m); }
inline v16int32 sel(v16int32 a, v16int32 b, unsigned m) { return aie_model::blend(a, b, 4, m); }

inline v64uint8 broadcast_elem(v64uint8 a, int i) { return aie_model::repeat<v64uint8>(a, 1, i); }
inline v32int16 broadcast_elem(v32int16 a, int i) { return aie_model::repeat<v32int16>(a, 2, i); }
inline v16int32 broadcast_elem(v16int32 a, int i) { return aie_model::repeat<v16int32>(a, 4, i); }
v32bfloat16 broadcast_elem(v32bfloat16, int) = delete;
v16float broadcast_elem(v16float, int) = delete;
inline v2int32 extract_v2int32(v16int32 a, int i) { return aie_model::repeat<v2int32>(a, 8, i); }
inline v16int32 broadcast_v2s32(v2int32 a) { return aie_model::repeat<v16int32>(a, 8, 0); }

inline v64uint8 broadcast_u8(unsigned value) { return aie_model::repeat<v64uint8>(value, 1, 0); }
inline v32int16 broadcast_s16(int value) { return aie_model::repeat<v32int16>(value, 2, 0); }
inline v16int32 broadcast_s32(int value) { return aie_model::repeat<v16int32>(value, 4, 0); }

inline unsigned long long lt(v64uint8 a, v64uint8 b) {
  unsigned long long bits = 0;
  for (int i = 0; i < 64; i++) bits |= (unsigned long long)(a[i] < b[i]) << i;
  return bits;
}
unsigned long long lt(v64int8, v64int8) = delete;
inline unsigned long long eqz(v64uint8 a) { return lt(a, broadcast_u8(1)); }

inline v16int32 extract_v16int32(v32int32 a, int i) {
  return aie_model::repeat<v16int32>(a, 64, i);
}
inline v16acc32 extract_v16acc32(v32acc32 a, int i) {
  return aie_model::repeat<v16acc32>(a, 64, i);
}
inline v32int32 concat(v16int32 a, v16int32 b) { return aie_model::join<v32int32>(a, b); }
inline v32acc32 concat(v16acc32 a, v16acc32 b) { return aie_model::join<v32acc32>(a, b); }

inline v8int32 extract_v8int32(v16int32 a, int i) { return aie_model::repeat<v8int32>(a, 32, i); }
inline v16int32 concat(v8int32 a, v8int32 b) { return aie_model::join<v16int32>(a, b); }
inline v32uint8 extract_v32uint8(v64uint8 a, int i) {
  return aie_model::repeat<v32uint8>(a, 32, i);
}
inline v64uint4 extract_v64uint4(v128uint4 a, int i) {
  return aie_model::repeat<v64uint4>(a, 32, i);
}
inline v32uint16 unpack(v32uint8 a) { return __builtin_convertvector(a, v32uint16); }
inline v64uint8 unpack(v64uint4 a) {
  v32uint16 bytes = unpack((v32uint8)a);
  return (v64uint8)((bytes | bytes << 4) & 0x0f0f);
}

inline v64uint8 insert(v64uint8 a, int i, unsigned char lane) { return a[i] = lane, a; }
inline v32int16 insert(v32int16 a, int i, short lane) { return a[i] = lane, a; }
inline v16int32 insert(v16int32 a, int i, int lane) { return a[i] = lane, a; }
inline v16int32 insert(v16int32 a, int i, v2int32 lane) {
  return insert(insert(a, 2 * i, lane[0]), 2 * i + 1, lane[1]);
}

#ifdef AIE2
v16int32 broadcast_elem_s64(v16int32, int) = delete;
#else
inline v16int32 broadcast_elem_s64(v16int32 a, int i) {
  return aie_model::repeat<v16int32>(a, 8, i);
}
inline v16int32 broadcast_elem_128(v16int32 a, int i) {
  return aie_model::repeat<v16int32>(a, 16, i);
}
inline v4bfloat16 extract_v4bfloat16(v32bfloat16 a, int i) {
  return aie_model::repeat<v4bfloat16>(a, 8, i);
}
inline v32bfloat16 broadcast_to_v32bfloat16(v4bfloat16 a) {
  return aie_model::repeat<v32bfloat16>(a, 8, 0);
}
inline v16acc32 extract_v16acc32(v64acc32 a, int i) {
  return aie_model::repeat<v16acc32>(a, 64, i);
}
inline v64acc32 concat(v16acc32 a, v16acc32 b, v16acc32 c, v16acc32 d) {
  return aie_model::join<v64acc32>(concat(a, b), concat(c, d));
}
#endif
