// Reads proven permutation programs from a lanewright cache.
// SPDX-License-Identifier: Apache-2.0
//
// Needs C++17 and libsqlite3 3.38 or later. It throws nothing and uses no RTTI.
//
//   lanewright::Cache cache("lanewright.db");
//   lanewright::Request request("aie2p", "i16", {1, 0, 1});
//   lanewright::Lookup found = cache.lookup(request);
//   if (found.outcome == lanewright::Outcome::hit)
//     for (const lanewright::Step &step : found.program.steps) lower(step);

#ifndef LANEWRIGHT_HPP
#define LANEWRIGHT_HPP

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <locale>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace lanewright {

/// Result lane i takes lane mask[i] of the sources laid end to end.
using Mask = std::vector<int>;
constexpr int any_lane = -1;
constexpr int zero_lane = -2;

/// The fields of a request that decide its key. Zero or an empty string means the default.
struct Request {
  Request() = default;
  Request(std::string target_name, std::string element_name, Mask mask)
      : target(std::move(target_name)), element(std::move(element_name)), results{std::move(mask)} {
  }

  std::string target, element;
  std::vector<Mask> results;
  unsigned vector_bits = 0, source_lanes = 0, sources = 0;
  std::string carrier, result_carrier, profile, objective;
  std::vector<std::string> without;
  std::optional<unsigned> max_vector_registers, max_scalar_registers;
  /// The processor, as LLVM spells it. x86 requires one.
  std::string cpu;
};

/// One of the caller's registers.
struct SourceRegister {
  unsigned source, index;

  bool operator==(SourceRegister other) const {
    return source == other.source && index == other.index;
  }
  bool operator<(SourceRegister other) const {
    return std::tie(source, index) < std::tie(other.source, other.index);
  }
};

/// A request in canonical terms.
struct Problem {
  /// Why the request has no key. If it is not empty, the other members mean nothing.
  std::string error;
  std::string key, key_text;
  /// Which of the caller's registers each canonical source is.
  std::vector<SourceRegister> source_map;
  unsigned registers_per_source = 1;
  /// What a row's program is checked against.
  std::string target, carrier, result_carrier;
  unsigned register_bytes = 0, result_registers = 0;
  std::set<std::string> left_out;
  std::size_t machine = 0;
};

struct Step {
  std::string id, op;
  std::vector<std::string> args;
  /// The constant operands, such as `mode` or `mask`, each as JSON text.
  std::map<std::string, std::string> fields;

  /// The numbers in a field, a negative one in two's complement: one for a number, a mask or
  /// `true`, each entry for a table.
  std::vector<std::uint64_t> numbers(const std::string &field) const {
    std::vector<std::uint64_t> values;
    const auto found = fields.find(field);
    if (found == fields.end()) return values;
    if (found->second == "true") return {1};
    const char *at = found->second.c_str();
    while (*at == '[' || *at == ',' || *at == '"') {
      char *end = nullptr;
      const std::uint64_t value = std::strtoull(++at, &end, 0);
      if (end != at) values.push_back(value);
      at = end;
    }
    if (at == found->second.c_str()) values.push_back(std::strtoull(at, nullptr, 0));
    return values;
  }

  /// A field's number, or nothing if the step has no such field.
  std::optional<std::uint64_t> number(const std::string &field) const {
    const std::vector<std::uint64_t> values = numbers(field);
    return values.size() == 1 ? std::optional(values[0]) : std::nullopt;
  }
};

/// Steps over the values `src0`, `src1`, and so on.
struct Program {
  std::vector<Step> steps;
  std::string result;
};

enum class Outcome { hit, miss, invalid_request, database_error, damaged_row };

struct Lookup {
  Outcome outcome = Outcome::miss;
  /// The cause, unless the outcome is a hit or a miss.
  std::string error;
  std::string key;
  /// In the caller's terms.
  Program program;
  /// The steps other than `slice` and `concat`.
  unsigned ops = 0;
  /// Whether no program is cheaper by the request's objective.
  bool optimal = false;
  /// Always false: a row that relies on behaviour that is unconfirmed on hardware is a miss.
  bool unconfirmed = false;
};

namespace detail {

constexpr int application_id = 0x4C4E5752, format_version = 1;
constexpr std::size_t max_registers = 8, max_lanes = 65535;

inline void sha256_block(std::array<std::uint32_t, 8> &state, const char *block) {
  static constexpr std::uint32_t rounds[64] = {
      0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
      0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
      0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
      0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
      0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
      0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
      0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
      0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
      0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
      0xc67178f2};
  const auto rotate = [](std::uint32_t x, int n) { return x >> n | x << (32 - n); };
  std::uint32_t w[64] = {};
  for (int i = 0; i < 64; ++i) w[i / 4] = w[i / 4] << 8 | static_cast<unsigned char>(block[i]);
  for (int i = 16; i < 64; ++i) {
    const std::uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] +
           (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
  }
  std::array<std::uint32_t, 8> working = state;
  for (int i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const std::uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                                ((e & f) ^ (~e & g)) + rounds[i] + w[i];
    const std::uint32_t second =
        (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    working = {first + second, a, b, c, d + first, e, f, g};
  }
  for (std::size_t i = 0; i < 8; ++i) state[i] += working[i];
}

/// FIPS 180-4, as lower-case hexadecimal.
inline std::string sha256(std::string text) {
  const std::uint64_t bits = std::uint64_t{text.size()} * 8;
  text += '\x80';
  while (text.size() % 64 != 56) text += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) text += static_cast<char>(bits >> shift);
  std::array<std::uint32_t, 8> state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  for (std::size_t at = 0; at < text.size(); at += 64) sha256_block(state, &text[at]);
  std::string digits;
  for (const std::uint32_t word : state)
    for (int shift = 28; shift >= 0; shift -= 4) digits += "0123456789abcdef"[word >> shift & 15];
  return digits;
}

/// A target at one vector length. Lists are written as `names` reads them.
struct Target {
  std::string name, family;
  /// The values of `cpu` that it stands for, with `none` if that may be left out.
  std::string cpus;
  unsigned vector_bits;
  /// Whether a request may leave `vector_bits` out.
  bool is_usual_length;
  /// A row's bound holds only for this version.
  unsigned model_version;
  unsigned index_bytes;
  std::string carriers;
  /// Under the names that `without` takes.
  std::string instructions;
  /// Those of them that only profile `v2` has.
  std::string further;
  /// What each profile leaves out.
  std::map<std::string, std::string> profiles;
};

/// One form of some instructions. Each text is a list of words.
struct Form {
  /// One bit for each of `targets`.
  std::uint64_t targets;
  const char *ops;
  /// The carriers of the operands and of the result, by their initials.
  const char *signatures;
  /// Each field and its values: numbers, ranges, words, or `[LENGTH/ENTRIES/...` for a table.
  const char *fields;
  /// The names that `without` leaves it out by. `op` is its own, and a field's name after a colon
  /// stands for that field's value.
  const char *needs;
  /// False if a program can rely on it in a way that is unconfirmed on hardware.
  bool confirmed;
};

// The tables below are generated from the instruction rows.
// clang-format off
inline const std::vector<Target> &targets() {
  static const std::vector<Target> all = {
    {"aie2p", "aie2p", "none", 512, true, 2, 4, "predicate vector accumulator",
     "broadcast:8,16,32,64,128 broadcast_shuffle:16,32,64,128 insert_zero:8,16,32,64 is_zero l"
     "ess_than push_zero:8,16,32,64 select:8,16,32 select_by shift shuffle:0-55,accumulator sp"
     "lat:8,16,32 to_accumulator to_vector unpack:4,8 word_and word_or word_shift",
     "insert_zero:8,16,32,64 push_zero:8,16,32,64 unpack:4,8 word_and word_or word_shift",
     {{"v1", ""}, {"loom", "broadcast_shuffle:16,32,64,128 is_zero shuffle:accumulator"}, {"confirmed", "less_than shuffle:40-43,46-47"}, {"v2", ""}}},
    {"aie2", "aie2p", "none", 512, true, 2, 4, "predicate vector accumulator",
     "broadcast:8,16,32,64 insert_zero:8,16,32,64 is_zero less_than push_zero:8,16,32,64 selec"
     "t:8,16,32 select_by shift shift_align shift_align:1-2,4 shuffle:0-47,accumulator splat:8"
     ",16,32 to_accumulator to_vector unpack:4,8 word_and word_or word_shift",
     "insert_zero:8,16,32,64 push_zero:8,16,32,64 shift_align:1-2,4 unpack:4,8 word_and word_o"
     "r word_shift",
     {{"v1", ""}, {"loom", "is_zero shift_align shuffle:accumulator"}, {"confirmed", "less_than shift_align"}, {"v2", ""}}},
    {"aie2ps", "aie2p", "none", 512, true, 2, 4, "predicate vector accumulator",
     "broadcast:8,16,32,64,128 insert_zero:8,16,32,64 is_zero less_than push_zero:8,16,32,64 s"
     "elect:8,16,32 select_by shift shuffle:0-1,18-29,34-41,45,50-55,58-60,66-69,72-77,82-83,8"
     "6-92,98-99,101-102,104-106,accumulator splat:8,16,32 to_accumulator to_vector unpack:4,8"
     " word_and word_or word_shift",
     "insert_zero:8,16,32,64 push_zero:8,16,32,64 unpack:4,8 word_and word_or word_shift",
     {{"v1", ""}, {"loom", "is_zero shuffle:accumulator"}, {"confirmed", "less_than"}, {"v2", ""}}},
    {"neon", "neon", "none neoverse-v2 neoverse-n1 cortex-a55 apple-m1", 128, true, 2, 8, "vector",
     "and bsl dup dup_scalar ext ins ins_zero rev shl shrn shrn2 sli sri tbl:1-4 tbx:1-4 trn1 "
     "trn2 ushll ushll2 ushr uzp1 uzp2 zero zip1 zip2",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"sve", "neon", "none neoverse-v2", 128, false, 2, 8, "predicate vector",
     "and cmpne cpy dup ext insr rev sel shl shrnb shrnt sli splice sri tbl:1-2 tbx:1 trn1 trn"
     "2 ushllb ushllt ushr uunpkhi uunpklo uzp1 uzp2 zero zip1 zip2",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"sve", "neon", "none neoverse-v2", 256, false, 2, 8, "predicate vector",
     "and cmpne cpy dup ext insr rev sel shl shrnb shrnt sli splice sri tbl:1-2 tbx:1 trn1 trn"
     "2 ushllb ushllt ushr uunpkhi uunpklo uzp1 uzp2 zero zip1 zip2",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"sve", "neon", "none neoverse-v2", 512, false, 2, 8, "predicate vector",
     "and cmpne cpy dup ext insr rev sel shl shrnb shrnt sli splice sri tbl:1-2 tbx:1 trn1 trn"
     "2 ushllb ushllt ushr uunpkhi uunpklo uzp1 uzp2 zero zip1 zip2",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "x86-64", 128, true, 1, 8, "vector",
     "movq movsd movss packssdw packuswb pand por pshufd pshufhw pshuflw pslld pslldq psllq ps"
     "llw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqdq punpckhwd punpcklbw pu"
     "npckldq punpcklqdq punpcklwd pxor shufpd shufps",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "x86-64-v2", 128, true, 1, 8, "vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "x86-64-v3", 128, false, 1, 8, "vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps vpblendd vpbroad"
     "castb vpbroadcastd vpbroadcastq vpbroadcastw",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "x86-64-v3", 256, true, 1, 8, "vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps vextracti128 vin"
     "serti128 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vperm2i128 vpermd "
     "vpermq",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "x86-64-v4", 128, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vmovdqu32 vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompre"
     "ssd vpcompressq vpermt2d vpermt2q vpermt2w vpermw vpexpandd vpexpandq vpmovb2m vpmovdb v"
     "pmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vprold vprolq vpternlogd",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "x86-64-v4", 256, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vinserti128 vinserti32x4 vmovdqu32 vmovdqu8 vpblendd vpbroadc"
     "astb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressd vpcompressq vperm2i128 vpermd vp"
     "ermq vpermq_table vpermt2d vpermt2q vpermt2w vpermw vpexpandd vpexpandq vpmovb2m vpmovdb"
     " vpmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vprold vprolq vpternlogd vshufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "x86-64-v4", 512, true, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vextracti64x4 vinserti128 vinserti32x4 vinserti64x4 vmovdqu32"
     " vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressd vpcom"
     "pressq vperm2i128 vpermd vpermq vpermq_table vpermt2d vpermt2q vpermt2w vpermw vpexpandd"
     " vpexpandq vpmovb2m vpmovdb vpmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vprold vpro"
     "lq vpternlogd vshufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "skylake", 128, false, 1, 8, "vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps vpblendd vpbroad"
     "castb vpbroadcastd vpbroadcastq vpbroadcastw",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "skylake", 256, true, 1, 8, "vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps vextracti128 vin"
     "serti128 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vperm2i128 vpermd "
     "vpermq",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "skylake-avx512", 128, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vmovdqu32 vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompre"
     "ssd vpcompressq vpermt2d vpermt2q vpermt2w vpermw vpexpandd vpexpandq vpmovb2m vpmovdb v"
     "pmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vprold vprolq vpternlogd",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "skylake-avx512", 256, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vinserti128 vinserti32x4 vmovdqu32 vmovdqu8 vpblendd vpbroadc"
     "astb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressd vpcompressq vperm2i128 vpermd vp"
     "ermq vpermq_table vpermt2d vpermt2q vpermt2w vpermw vpexpandd vpexpandq vpmovb2m vpmovdb"
     " vpmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vprold vprolq vpternlogd vshufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "skylake-avx512", 512, true, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vextracti64x4 vinserti128 vinserti32x4 vinserti64x4 vmovdqu32"
     " vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressd vpcom"
     "pressq vperm2i128 vpermd vpermq vpermq_table vpermt2d vpermt2q vpermt2w vpermw vpexpandd"
     " vpexpandq vpmovb2m vpmovdb vpmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vprold vpro"
     "lq vpternlogd vshufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "icelake-server", 128, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vmovdqu32 vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompre"
     "ssb vpcompressd vpcompressq vpcompressw vpermb vpermt2b vpermt2d vpermt2q vpermt2w vperm"
     "w vpexpandb vpexpandd vpexpandq vpexpandw vpmovb2m vpmovdb vpmovdw vpmovm2b vpmovqb vpmo"
     "vqd vpmovqw vpmovwb vpmultishiftqb vprold vprolq vpshldd vpshldq vpshldw vpternlogd",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "icelake-server", 256, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vinserti128 vinserti32x4 vmovdqu32 vmovdqu8 vpblendd vpbroadc"
     "astb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressb vpcompressd vpcompressq vpcompre"
     "ssw vperm2i128 vpermb vpermd vpermq vpermq_table vpermt2b vpermt2d vpermt2q vpermt2w vpe"
     "rmw vpexpandb vpexpandd vpexpandq vpexpandw vpmovb2m vpmovdb vpmovdw vpmovm2b vpmovqb vp"
     "movqd vpmovqw vpmovwb vpmultishiftqb vprold vprolq vpshldd vpshldq vpshldw vpternlogd vs"
     "hufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "icelake-server", 512, true, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vextracti64x4 vinserti128 vinserti32x4 vinserti64x4 vmovdqu32"
     " vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressb vpcom"
     "pressd vpcompressq vpcompressw vperm2i128 vpermb vpermd vpermq vpermq_table vpermt2b vpe"
     "rmt2d vpermt2q vpermt2w vpermw vpexpandb vpexpandd vpexpandq vpexpandw vpmovb2m vpmovdb "
     "vpmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vpmultishiftqb vprold vprolq vpshldd vp"
     "shldq vpshldw vpternlogd vshufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "znver3", 128, false, 1, 8, "vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps vpblendd vpbroad"
     "castb vpbroadcastd vpbroadcastq vpbroadcastw",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "znver3", 256, true, 1, 8, "vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps vextracti128 vin"
     "serti128 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vperm2i128 vpermd "
     "vpermq",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "znver4", 128, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vmovdqu32 vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompre"
     "ssb vpcompressd vpcompressq vpcompressw vpermb vpermt2b vpermt2d vpermt2q vpermt2w vperm"
     "w vpexpandb vpexpandd vpexpandq vpexpandw vpmovb2m vpmovdb vpmovdw vpmovm2b vpmovqb vpmo"
     "vqd vpmovqw vpmovwb vpmultishiftqb vprold vprolq vpshldd vpshldq vpshldw vpternlogd",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "znver4", 256, false, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vinserti128 vinserti32x4 vmovdqu32 vmovdqu8 vpblendd vpbroadc"
     "astb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressb vpcompressd vpcompressq vpcompre"
     "ssw vperm2i128 vpermb vpermd vpermq vpermq_table vpermt2b vpermt2d vpermt2q vpermt2w vpe"
     "rmw vpexpandb vpexpandd vpexpandq vpexpandw vpmovb2m vpmovdb vpmovdw vpmovm2b vpmovqb vp"
     "movqd vpmovqw vpmovwb vpmultishiftqb vprold vprolq vpshldd vpshldq vpshldw vpternlogd vs"
     "hufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
    {"x86", "x86", "znver4", 512, true, 1, 8, "predicate vector",
     "blendps insertps movq movsd movss packssdw packusdw packuswb palignr pand pblendvb pblen"
     "dw pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq por pshufb pshufd pshufhw pshuf"
     "lw pslld pslldq psllq psllw psrad psrld psrldq psrlq psrlw punpckhbw punpckhdq punpckhqd"
     "q punpckhwd punpcklbw punpckldq punpcklqdq punpcklwd pxor shufpd shufps valignd valignq "
     "vextracti128 vextracti32x4 vextracti64x4 vinserti128 vinserti32x4 vinserti64x4 vmovdqu32"
     " vmovdqu8 vpblendd vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw vpcompressb vpcom"
     "pressd vpcompressq vpcompressw vperm2i128 vpermb vpermd vpermq vpermq_table vpermt2b vpe"
     "rmt2d vpermt2q vpermt2w vpermw vpexpandb vpexpandd vpexpandq vpexpandw vpmovb2m vpmovdb "
     "vpmovdw vpmovm2b vpmovqb vpmovqd vpmovqw vpmovwb vpmultishiftqb vprold vprolq vpshldd vp"
     "shldq vpshldw vpternlogd vshufi32x4",
     "",
     {{"v1", ""}, {"confirmed", ""}, {"v2", ""}}},
  };
  return all;
}

inline const std::vector<Form> &forms() {
  static const std::vector<Form> all = {
    {0x7, "less_than", "vv>p", "", "op", false},
    {0x2, "shift_align", "vv>v", "bytes=16-31 step=3", "op", false},
    {0x2, "shift_align", "vv>v", "bytes=4-32 step=1", "shift_align:1", false},
    {0x2, "shift_align", "vv>v", "bytes=8-32 step=2", "shift_align:2", false},
    {0x2, "shift_align", "vv>v", "bytes=32 step=4", "shift_align:4", false},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=0", "broadcast_shuffle:128 broadcast:128 shuffle:0", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=1", "broadcast_shuffle:128 broadcast:128 shuffle:1", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=10", "broadcast_shuffle:128 broadcast:128 shuffle:10", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=11", "broadcast_shuffle:128 broadcast:128 shuffle:11", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=12", "broadcast_shuffle:128 broadcast:128 shuffle:12", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=13", "broadcast_shuffle:128 broadcast:128 shuffle:13", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=14", "broadcast_shuffle:128 broadcast:128 shuffle:14", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=15", "broadcast_shuffle:128 broadcast:128 shuffle:15", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=16", "broadcast_shuffle:128 broadcast:128 shuffle:16", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=17", "broadcast_shuffle:128 broadcast:128 shuffle:17", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=18", "broadcast_shuffle:128 broadcast:128 shuffle:18", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=19", "broadcast_shuffle:128 broadcast:128 shuffle:19", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=2", "broadcast_shuffle:128 broadcast:128 shuffle:2", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=20", "broadcast_shuffle:128 broadcast:128 shuffle:20", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=21", "broadcast_shuffle:128 broadcast:128 shuffle:21", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=22", "broadcast_shuffle:128 broadcast:128 shuffle:22", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=23", "broadcast_shuffle:128 broadcast:128 shuffle:23", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=24", "broadcast_shuffle:128 broadcast:128 shuffle:24", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=25", "broadcast_shuffle:128 broadcast:128 shuffle:25", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=26", "broadcast_shuffle:128 broadcast:128 shuffle:26", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=27", "broadcast_shuffle:128 broadcast:128 shuffle:27", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=28", "broadcast_shuffle:128 broadcast:128 shuffle:28", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=29", "broadcast_shuffle:128 broadcast:128 shuffle:29", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=3", "broadcast_shuffle:128 broadcast:128 shuffle:3", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=30", "broadcast_shuffle:128 broadcast:128 shuffle:30", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=31", "broadcast_shuffle:128 broadcast:128 shuffle:31", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=32", "broadcast_shuffle:128 broadcast:128 shuffle:32", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=33", "broadcast_shuffle:128 broadcast:128 shuffle:33", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=34", "broadcast_shuffle:128 broadcast:128 shuffle:34", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=35", "broadcast_shuffle:128 broadcast:128 shuffle:35", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=36", "broadcast_shuffle:128 broadcast:128 shuffle:36", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=37", "broadcast_shuffle:128 broadcast:128 shuffle:37", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=38", "broadcast_shuffle:128 broadcast:128 shuffle:38", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=39", "broadcast_shuffle:128 broadcast:128 shuffle:39", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=4", "broadcast_shuffle:128 broadcast:128 shuffle:4", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=40", "broadcast_shuffle:128 broadcast:128 shuffle:40", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=41", "broadcast_shuffle:128 broadcast:128 shuffle:41", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=42", "broadcast_shuffle:128 broadcast:128 shuffle:42", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=43", "broadcast_shuffle:128 broadcast:128 shuffle:43", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=44", "broadcast_shuffle:128 broadcast:128 shuffle:44", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=45", "broadcast_shuffle:128 broadcast:128 shuffle:45", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=46", "broadcast_shuffle:128 broadcast:128 shuffle:46", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=47", "broadcast_shuffle:128 broadcast:128 shuffle:47", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=48", "broadcast_shuffle:128 broadcast:128 shuffle:48", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=49", "broadcast_shuffle:128 broadcast:128 shuffle:49", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=5", "broadcast_shuffle:128 broadcast:128 shuffle:5", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=50", "broadcast_shuffle:128 broadcast:128 shuffle:50", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=51", "broadcast_shuffle:128 broadcast:128 shuffle:51", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=52", "broadcast_shuffle:128 broadcast:128 shuffle:52", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=53", "broadcast_shuffle:128 broadcast:128 shuffle:53", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=54", "broadcast_shuffle:128 broadcast:128 shuffle:54", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=55", "broadcast_shuffle:128 broadcast:128 shuffle:55", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=6", "broadcast_shuffle:128 broadcast:128 shuffle:6", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=7", "broadcast_shuffle:128 broadcast:128 shuffle:7", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=8", "broadcast_shuffle:128 broadcast:128 shuffle:8", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=128 lane=0-3 mode=9", "broadcast_shuffle:128 broadcast:128 shuffle:9", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=0", "broadcast_shuffle:16 broadcast:16 shuffle:0", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=1", "broadcast_shuffle:16 broadcast:16 shuffle:1", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=10", "broadcast_shuffle:16 broadcast:16 shuffle:10", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=11", "broadcast_shuffle:16 broadcast:16 shuffle:11", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=12", "broadcast_shuffle:16 broadcast:16 shuffle:12", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=13", "broadcast_shuffle:16 broadcast:16 shuffle:13", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=14", "broadcast_shuffle:16 broadcast:16 shuffle:14", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=15", "broadcast_shuffle:16 broadcast:16 shuffle:15", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=16", "broadcast_shuffle:16 broadcast:16 shuffle:16", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=17", "broadcast_shuffle:16 broadcast:16 shuffle:17", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=18", "broadcast_shuffle:16 broadcast:16 shuffle:18", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=19", "broadcast_shuffle:16 broadcast:16 shuffle:19", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=2", "broadcast_shuffle:16 broadcast:16 shuffle:2", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=20", "broadcast_shuffle:16 broadcast:16 shuffle:20", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=21", "broadcast_shuffle:16 broadcast:16 shuffle:21", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=22", "broadcast_shuffle:16 broadcast:16 shuffle:22", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=23", "broadcast_shuffle:16 broadcast:16 shuffle:23", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=24", "broadcast_shuffle:16 broadcast:16 shuffle:24", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=25", "broadcast_shuffle:16 broadcast:16 shuffle:25", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=26", "broadcast_shuffle:16 broadcast:16 shuffle:26", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=27", "broadcast_shuffle:16 broadcast:16 shuffle:27", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=28", "broadcast_shuffle:16 broadcast:16 shuffle:28", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=29", "broadcast_shuffle:16 broadcast:16 shuffle:29", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=3", "broadcast_shuffle:16 broadcast:16 shuffle:3", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=30", "broadcast_shuffle:16 broadcast:16 shuffle:30", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=31", "broadcast_shuffle:16 broadcast:16 shuffle:31", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=32", "broadcast_shuffle:16 broadcast:16 shuffle:32", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=33", "broadcast_shuffle:16 broadcast:16 shuffle:33", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=34", "broadcast_shuffle:16 broadcast:16 shuffle:34", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=35", "broadcast_shuffle:16 broadcast:16 shuffle:35", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=36", "broadcast_shuffle:16 broadcast:16 shuffle:36", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=37", "broadcast_shuffle:16 broadcast:16 shuffle:37", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=38", "broadcast_shuffle:16 broadcast:16 shuffle:38", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=39", "broadcast_shuffle:16 broadcast:16 shuffle:39", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=4", "broadcast_shuffle:16 broadcast:16 shuffle:4", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=40", "broadcast_shuffle:16 broadcast:16 shuffle:40", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=41", "broadcast_shuffle:16 broadcast:16 shuffle:41", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=42", "broadcast_shuffle:16 broadcast:16 shuffle:42", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=43", "broadcast_shuffle:16 broadcast:16 shuffle:43", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=44", "broadcast_shuffle:16 broadcast:16 shuffle:44", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=45", "broadcast_shuffle:16 broadcast:16 shuffle:45", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=46", "broadcast_shuffle:16 broadcast:16 shuffle:46", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=47", "broadcast_shuffle:16 broadcast:16 shuffle:47", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=48", "broadcast_shuffle:16 broadcast:16 shuffle:48", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=49", "broadcast_shuffle:16 broadcast:16 shuffle:49", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=5", "broadcast_shuffle:16 broadcast:16 shuffle:5", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=50", "broadcast_shuffle:16 broadcast:16 shuffle:50", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=51", "broadcast_shuffle:16 broadcast:16 shuffle:51", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=52", "broadcast_shuffle:16 broadcast:16 shuffle:52", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=53", "broadcast_shuffle:16 broadcast:16 shuffle:53", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=54", "broadcast_shuffle:16 broadcast:16 shuffle:54", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=55", "broadcast_shuffle:16 broadcast:16 shuffle:55", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=6", "broadcast_shuffle:16 broadcast:16 shuffle:6", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=7", "broadcast_shuffle:16 broadcast:16 shuffle:7", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=8", "broadcast_shuffle:16 broadcast:16 shuffle:8", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=16 lane=0-31 mode=9", "broadcast_shuffle:16 broadcast:16 shuffle:9", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=0", "broadcast_shuffle:32 broadcast:32 shuffle:0", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=1", "broadcast_shuffle:32 broadcast:32 shuffle:1", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=10", "broadcast_shuffle:32 broadcast:32 shuffle:10", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=11", "broadcast_shuffle:32 broadcast:32 shuffle:11", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=12", "broadcast_shuffle:32 broadcast:32 shuffle:12", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=13", "broadcast_shuffle:32 broadcast:32 shuffle:13", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=14", "broadcast_shuffle:32 broadcast:32 shuffle:14", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=15", "broadcast_shuffle:32 broadcast:32 shuffle:15", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=16", "broadcast_shuffle:32 broadcast:32 shuffle:16", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=17", "broadcast_shuffle:32 broadcast:32 shuffle:17", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=18", "broadcast_shuffle:32 broadcast:32 shuffle:18", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=19", "broadcast_shuffle:32 broadcast:32 shuffle:19", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=2", "broadcast_shuffle:32 broadcast:32 shuffle:2", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=20", "broadcast_shuffle:32 broadcast:32 shuffle:20", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=21", "broadcast_shuffle:32 broadcast:32 shuffle:21", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=22", "broadcast_shuffle:32 broadcast:32 shuffle:22", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=23", "broadcast_shuffle:32 broadcast:32 shuffle:23", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=24", "broadcast_shuffle:32 broadcast:32 shuffle:24", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=25", "broadcast_shuffle:32 broadcast:32 shuffle:25", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=26", "broadcast_shuffle:32 broadcast:32 shuffle:26", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=27", "broadcast_shuffle:32 broadcast:32 shuffle:27", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=28", "broadcast_shuffle:32 broadcast:32 shuffle:28", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=29", "broadcast_shuffle:32 broadcast:32 shuffle:29", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=3", "broadcast_shuffle:32 broadcast:32 shuffle:3", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=30", "broadcast_shuffle:32 broadcast:32 shuffle:30", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=31", "broadcast_shuffle:32 broadcast:32 shuffle:31", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=32", "broadcast_shuffle:32 broadcast:32 shuffle:32", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=33", "broadcast_shuffle:32 broadcast:32 shuffle:33", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=34", "broadcast_shuffle:32 broadcast:32 shuffle:34", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=35", "broadcast_shuffle:32 broadcast:32 shuffle:35", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=36", "broadcast_shuffle:32 broadcast:32 shuffle:36", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=37", "broadcast_shuffle:32 broadcast:32 shuffle:37", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=38", "broadcast_shuffle:32 broadcast:32 shuffle:38", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=39", "broadcast_shuffle:32 broadcast:32 shuffle:39", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=4", "broadcast_shuffle:32 broadcast:32 shuffle:4", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=40", "broadcast_shuffle:32 broadcast:32 shuffle:40", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=41", "broadcast_shuffle:32 broadcast:32 shuffle:41", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=42", "broadcast_shuffle:32 broadcast:32 shuffle:42", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=43", "broadcast_shuffle:32 broadcast:32 shuffle:43", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=44", "broadcast_shuffle:32 broadcast:32 shuffle:44", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=45", "broadcast_shuffle:32 broadcast:32 shuffle:45", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=46", "broadcast_shuffle:32 broadcast:32 shuffle:46", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=47", "broadcast_shuffle:32 broadcast:32 shuffle:47", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=48", "broadcast_shuffle:32 broadcast:32 shuffle:48", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=49", "broadcast_shuffle:32 broadcast:32 shuffle:49", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=5", "broadcast_shuffle:32 broadcast:32 shuffle:5", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=50", "broadcast_shuffle:32 broadcast:32 shuffle:50", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=51", "broadcast_shuffle:32 broadcast:32 shuffle:51", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=52", "broadcast_shuffle:32 broadcast:32 shuffle:52", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=53", "broadcast_shuffle:32 broadcast:32 shuffle:53", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=54", "broadcast_shuffle:32 broadcast:32 shuffle:54", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=55", "broadcast_shuffle:32 broadcast:32 shuffle:55", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=6", "broadcast_shuffle:32 broadcast:32 shuffle:6", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=7", "broadcast_shuffle:32 broadcast:32 shuffle:7", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=8", "broadcast_shuffle:32 broadcast:32 shuffle:8", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=32 lane=0-15 mode=9", "broadcast_shuffle:32 broadcast:32 shuffle:9", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=0", "broadcast_shuffle:64 broadcast:64 shuffle:0", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=1", "broadcast_shuffle:64 broadcast:64 shuffle:1", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=10", "broadcast_shuffle:64 broadcast:64 shuffle:10", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=11", "broadcast_shuffle:64 broadcast:64 shuffle:11", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=12", "broadcast_shuffle:64 broadcast:64 shuffle:12", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=13", "broadcast_shuffle:64 broadcast:64 shuffle:13", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=14", "broadcast_shuffle:64 broadcast:64 shuffle:14", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=15", "broadcast_shuffle:64 broadcast:64 shuffle:15", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=16", "broadcast_shuffle:64 broadcast:64 shuffle:16", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=17", "broadcast_shuffle:64 broadcast:64 shuffle:17", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=18", "broadcast_shuffle:64 broadcast:64 shuffle:18", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=19", "broadcast_shuffle:64 broadcast:64 shuffle:19", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=2", "broadcast_shuffle:64 broadcast:64 shuffle:2", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=20", "broadcast_shuffle:64 broadcast:64 shuffle:20", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=21", "broadcast_shuffle:64 broadcast:64 shuffle:21", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=22", "broadcast_shuffle:64 broadcast:64 shuffle:22", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=23", "broadcast_shuffle:64 broadcast:64 shuffle:23", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=24", "broadcast_shuffle:64 broadcast:64 shuffle:24", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=25", "broadcast_shuffle:64 broadcast:64 shuffle:25", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=26", "broadcast_shuffle:64 broadcast:64 shuffle:26", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=27", "broadcast_shuffle:64 broadcast:64 shuffle:27", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=28", "broadcast_shuffle:64 broadcast:64 shuffle:28", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=29", "broadcast_shuffle:64 broadcast:64 shuffle:29", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=3", "broadcast_shuffle:64 broadcast:64 shuffle:3", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=30", "broadcast_shuffle:64 broadcast:64 shuffle:30", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=31", "broadcast_shuffle:64 broadcast:64 shuffle:31", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=32", "broadcast_shuffle:64 broadcast:64 shuffle:32", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=33", "broadcast_shuffle:64 broadcast:64 shuffle:33", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=34", "broadcast_shuffle:64 broadcast:64 shuffle:34", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=35", "broadcast_shuffle:64 broadcast:64 shuffle:35", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=36", "broadcast_shuffle:64 broadcast:64 shuffle:36", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=37", "broadcast_shuffle:64 broadcast:64 shuffle:37", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=38", "broadcast_shuffle:64 broadcast:64 shuffle:38", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=39", "broadcast_shuffle:64 broadcast:64 shuffle:39", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=4", "broadcast_shuffle:64 broadcast:64 shuffle:4", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=40", "broadcast_shuffle:64 broadcast:64 shuffle:40", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=41", "broadcast_shuffle:64 broadcast:64 shuffle:41", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=42", "broadcast_shuffle:64 broadcast:64 shuffle:42", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=43", "broadcast_shuffle:64 broadcast:64 shuffle:43", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=44", "broadcast_shuffle:64 broadcast:64 shuffle:44", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=45", "broadcast_shuffle:64 broadcast:64 shuffle:45", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=46", "broadcast_shuffle:64 broadcast:64 shuffle:46", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=47", "broadcast_shuffle:64 broadcast:64 shuffle:47", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=48", "broadcast_shuffle:64 broadcast:64 shuffle:48", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=49", "broadcast_shuffle:64 broadcast:64 shuffle:49", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=5", "broadcast_shuffle:64 broadcast:64 shuffle:5", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=50", "broadcast_shuffle:64 broadcast:64 shuffle:50", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=51", "broadcast_shuffle:64 broadcast:64 shuffle:51", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=52", "broadcast_shuffle:64 broadcast:64 shuffle:52", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=53", "broadcast_shuffle:64 broadcast:64 shuffle:53", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=54", "broadcast_shuffle:64 broadcast:64 shuffle:54", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=55", "broadcast_shuffle:64 broadcast:64 shuffle:55", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=6", "broadcast_shuffle:64 broadcast:64 shuffle:6", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=7", "broadcast_shuffle:64 broadcast:64 shuffle:7", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=8", "broadcast_shuffle:64 broadcast:64 shuffle:8", true},
    {0x1, "broadcast_shuffle", "v>v", "bits=64 lane=0-7 mode=9", "broadcast_shuffle:64 broadcast:64 shuffle:9", true},
    {0x1, "shuffle", "v>v vv>v", "into=vector mode=48", "shuffle:48", true},
    {0x1, "shuffle", "v>v vv>v", "mode=48", "shuffle:48", true},
    {0x1, "shuffle", "v>a vv>a", "into=accumulator mode=48", "shuffle:48 shuffle:accumulator", true},
    {0x1, "shuffle", "v>v vv>v", "into=vector mode=49", "shuffle:49", true},
    {0x1, "shuffle", "v>v vv>v", "mode=49", "shuffle:49", true},
    {0x1, "shuffle", "v>a vv>a", "into=accumulator mode=49", "shuffle:49 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=10", "shuffle:10", true},
    {0x3, "shuffle", "v>v vv>v", "mode=10", "shuffle:10", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=10", "shuffle:10 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=11", "shuffle:11", true},
    {0x3, "shuffle", "v>v vv>v", "mode=11", "shuffle:11", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=11", "shuffle:11 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=12", "shuffle:12", true},
    {0x3, "shuffle", "v>v vv>v", "mode=12", "shuffle:12", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=12", "shuffle:12 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=13", "shuffle:13", true},
    {0x3, "shuffle", "v>v vv>v", "mode=13", "shuffle:13", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=13", "shuffle:13 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=14", "shuffle:14", true},
    {0x3, "shuffle", "v>v vv>v", "mode=14", "shuffle:14", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=14", "shuffle:14 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=15", "shuffle:15", true},
    {0x3, "shuffle", "v>v vv>v", "mode=15", "shuffle:15", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=15", "shuffle:15 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=16", "shuffle:16", true},
    {0x3, "shuffle", "v>v vv>v", "mode=16", "shuffle:16", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=16", "shuffle:16 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=17", "shuffle:17", true},
    {0x3, "shuffle", "v>v vv>v", "mode=17", "shuffle:17", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=17", "shuffle:17 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=2", "shuffle:2", true},
    {0x3, "shuffle", "v>v vv>v", "mode=2", "shuffle:2", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=2", "shuffle:2 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=3", "shuffle:3", true},
    {0x3, "shuffle", "v>v vv>v", "mode=3", "shuffle:3", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=3", "shuffle:3 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=30", "shuffle:30", true},
    {0x3, "shuffle", "v>v vv>v", "mode=30", "shuffle:30", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=30", "shuffle:30 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=31", "shuffle:31", true},
    {0x3, "shuffle", "v>v vv>v", "mode=31", "shuffle:31", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=31", "shuffle:31 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=32", "shuffle:32", true},
    {0x3, "shuffle", "v>v vv>v", "mode=32", "shuffle:32", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=32", "shuffle:32 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=33", "shuffle:33", true},
    {0x3, "shuffle", "v>v vv>v", "mode=33", "shuffle:33", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=33", "shuffle:33 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=4", "shuffle:4", true},
    {0x3, "shuffle", "v>v vv>v", "mode=4", "shuffle:4", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=4", "shuffle:4 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=42", "shuffle:42", true},
    {0x3, "shuffle", "v>v vv>v", "mode=42", "shuffle:42", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=42", "shuffle:42 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=43", "shuffle:43", true},
    {0x3, "shuffle", "v>v vv>v", "mode=43", "shuffle:43", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=43", "shuffle:43 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=44", "shuffle:44", true},
    {0x3, "shuffle", "v>v vv>v", "mode=44", "shuffle:44", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=44", "shuffle:44 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=46", "shuffle:46", true},
    {0x3, "shuffle", "v>v vv>v", "mode=46", "shuffle:46", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=46", "shuffle:46 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=47", "shuffle:47", true},
    {0x3, "shuffle", "v>v vv>v", "mode=47", "shuffle:47", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=47", "shuffle:47 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=5", "shuffle:5", true},
    {0x3, "shuffle", "v>v vv>v", "mode=5", "shuffle:5", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=5", "shuffle:5 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=6", "shuffle:6", true},
    {0x3, "shuffle", "v>v vv>v", "mode=6", "shuffle:6", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=6", "shuffle:6 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=7", "shuffle:7", true},
    {0x3, "shuffle", "v>v vv>v", "mode=7", "shuffle:7", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=7", "shuffle:7 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=8", "shuffle:8", true},
    {0x3, "shuffle", "v>v vv>v", "mode=8", "shuffle:8", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=8", "shuffle:8 shuffle:accumulator", true},
    {0x3, "shuffle", "v>v vv>v", "into=vector mode=9", "shuffle:9", true},
    {0x3, "shuffle", "v>v vv>v", "mode=9", "shuffle:9", true},
    {0x3, "shuffle", "v>a vv>a", "into=accumulator mode=9", "shuffle:9 shuffle:accumulator", true},
    {0x7, "broadcast", "v>v", "bits=16 lane=0-31", "broadcast:16", true},
    {0x7, "broadcast", "v>v", "bits=32 lane=0-15", "broadcast:32", true},
    {0x7, "broadcast", "v>v", "bits=64 lane=0-7", "broadcast:64", true},
    {0x7, "broadcast", "v>v", "bits=8 lane=0-63", "broadcast:8", true},
    {0x7, "insert_zero", "v>v", "bits=16 lane=0-31", "insert_zero:16", true},
    {0x7, "insert_zero", "v>v", "bits=32 lane=0-15", "insert_zero:32", true},
    {0x7, "insert_zero", "v>v", "bits=64 lane=0-7", "insert_zero:64", true},
    {0x7, "insert_zero", "v>v", "bits=8 lane=0-63", "insert_zero:8", true},
    {0x7, "to_vector", "a>v", "", "op", true},
    {0x7, "word_shift", "p>p pp>p", "by=0-31,-1,-10,-11,-12,-13,-14,-15,-16,-17,-18,-19,-2,-20,-21,-22,-23,-24,-25,-26,-27,-2"
     "8,-29,-3,-30,-31,-4,-5,-6,-7,-8,-9 from=0-1 word=0-1", "op", true},
    {0x7, "word_and", "p>p pp>p", "mask=0-4294967295 word=0-1", "op", true},
    {0x7, "word_or", "pp>p ppp>p", "word=0-1", "op", true},
    {0x7, "to_accumulator", "v>a", "", "op", true},
    {0x7, "is_zero", "v>p", "", "op", true},
    {0x7, "shift", "vv>v", "bytes=1-63", "op", true},
    {0x7, "select_by", "vvp>v", "", "op", true},
    {0x7, "push_zero", "v>v", "bits=16 up=false,true", "push_zero:16", true},
    {0x7, "push_zero", "v>v", "bits=32 up=false,true", "push_zero:32", true},
    {0x7, "push_zero", "v>v", "bits=64 up=false,true", "push_zero:64", true},
    {0x7, "push_zero", "v>v", "bits=8 up=false,true", "push_zero:8", true},
    {0x7, "select", "vv>v", "bits=16 mask=0-4294967295", "select:16", true},
    {0x7, "select", "vv>v", "bits=32 mask=0-65535", "select:32", true},
    {0x7, "select", "vv>v", "bits=8 mask=0-18446744073709551615", "select:8", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=0", "shuffle:0", true},
    {0x7, "shuffle", "v>v vv>v", "mode=0", "shuffle:0", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=0", "shuffle:0 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=1", "shuffle:1", true},
    {0x7, "shuffle", "v>v vv>v", "mode=1", "shuffle:1", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=1", "shuffle:1 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=18", "shuffle:18", true},
    {0x7, "shuffle", "v>v vv>v", "mode=18", "shuffle:18", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=18", "shuffle:18 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=19", "shuffle:19", true},
    {0x7, "shuffle", "v>v vv>v", "mode=19", "shuffle:19", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=19", "shuffle:19 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=20", "shuffle:20", true},
    {0x7, "shuffle", "v>v vv>v", "mode=20", "shuffle:20", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=20", "shuffle:20 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=21", "shuffle:21", true},
    {0x7, "shuffle", "v>v vv>v", "mode=21", "shuffle:21", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=21", "shuffle:21 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=22", "shuffle:22", true},
    {0x7, "shuffle", "v>v vv>v", "mode=22", "shuffle:22", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=22", "shuffle:22 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=23", "shuffle:23", true},
    {0x7, "shuffle", "v>v vv>v", "mode=23", "shuffle:23", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=23", "shuffle:23 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=24", "shuffle:24", true},
    {0x7, "shuffle", "v>v vv>v", "mode=24", "shuffle:24", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=24", "shuffle:24 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=25", "shuffle:25", true},
    {0x7, "shuffle", "v>v vv>v", "mode=25", "shuffle:25", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=25", "shuffle:25 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=26", "shuffle:26", true},
    {0x7, "shuffle", "v>v vv>v", "mode=26", "shuffle:26", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=26", "shuffle:26 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=27", "shuffle:27", true},
    {0x7, "shuffle", "v>v vv>v", "mode=27", "shuffle:27", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=27", "shuffle:27 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=28", "shuffle:28", true},
    {0x7, "shuffle", "v>v vv>v", "mode=28", "shuffle:28", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=28", "shuffle:28 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=29", "shuffle:29", true},
    {0x7, "shuffle", "v>v vv>v", "mode=29", "shuffle:29", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=29", "shuffle:29 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=34", "shuffle:34", true},
    {0x7, "shuffle", "v>v vv>v", "mode=34", "shuffle:34", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=34", "shuffle:34 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=35", "shuffle:35", true},
    {0x7, "shuffle", "v>v vv>v", "mode=35", "shuffle:35", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=35", "shuffle:35 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=36", "shuffle:36", true},
    {0x7, "shuffle", "v>v vv>v", "mode=36", "shuffle:36", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=36", "shuffle:36 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=37", "shuffle:37", true},
    {0x7, "shuffle", "v>v vv>v", "mode=37", "shuffle:37", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=37", "shuffle:37 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=38", "shuffle:38", true},
    {0x7, "shuffle", "v>v vv>v", "mode=38", "shuffle:38", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=38", "shuffle:38 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=39", "shuffle:39", true},
    {0x7, "shuffle", "v>v vv>v", "mode=39", "shuffle:39", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=39", "shuffle:39 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=40", "shuffle:40", true},
    {0x7, "shuffle", "v>v vv>v", "mode=40", "shuffle:40", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=40", "shuffle:40 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=41", "shuffle:41", true},
    {0x7, "shuffle", "v>v vv>v", "mode=41", "shuffle:41", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=41", "shuffle:41 shuffle:accumulator", true},
    {0x7, "shuffle", "v>v vv>v", "into=vector mode=45", "shuffle:45", true},
    {0x7, "shuffle", "v>v vv>v", "mode=45", "shuffle:45", true},
    {0x7, "shuffle", "v>a vv>a", "into=accumulator mode=45", "shuffle:45 shuffle:accumulator", true},
    {0x7, "splat", ">v", "bits=16 value=0-65535", "splat:16", true},
    {0x7, "splat", ">v", "bits=32 value=0-4294967295", "splat:32", true},
    {0x7, "splat", ">v", "bits=8 value=0-255", "splat:8", true},
    {0x7, "unpack", "v>v", "bits=4 half=0-1", "unpack:4", true},
    {0x7, "unpack", "v>v", "bits=8 half=0-1", "unpack:8", true},
    {0x5, "broadcast", "v>v", "bits=128 lane=0-3", "broadcast:128", true},
    {0x5, "shuffle", "v>v vv>v", "into=vector mode=50", "shuffle:50", true},
    {0x5, "shuffle", "v>v vv>v", "mode=50", "shuffle:50", true},
    {0x5, "shuffle", "v>a vv>a", "into=accumulator mode=50", "shuffle:50 shuffle:accumulator", true},
    {0x5, "shuffle", "v>v vv>v", "into=vector mode=51", "shuffle:51", true},
    {0x5, "shuffle", "v>v vv>v", "mode=51", "shuffle:51", true},
    {0x5, "shuffle", "v>a vv>a", "into=accumulator mode=51", "shuffle:51 shuffle:accumulator", true},
    {0x5, "shuffle", "v>v vv>v", "into=vector mode=52", "shuffle:52", true},
    {0x5, "shuffle", "v>v vv>v", "mode=52", "shuffle:52", true},
    {0x5, "shuffle", "v>a vv>a", "into=accumulator mode=52", "shuffle:52 shuffle:accumulator", true},
    {0x5, "shuffle", "v>v vv>v", "into=vector mode=53", "shuffle:53", true},
    {0x5, "shuffle", "v>v vv>v", "mode=53", "shuffle:53", true},
    {0x5, "shuffle", "v>a vv>a", "into=accumulator mode=53", "shuffle:53 shuffle:accumulator", true},
    {0x5, "shuffle", "v>v vv>v", "into=vector mode=54", "shuffle:54", true},
    {0x5, "shuffle", "v>v vv>v", "mode=54", "shuffle:54", true},
    {0x5, "shuffle", "v>a vv>a", "into=accumulator mode=54", "shuffle:54 shuffle:accumulator", true},
    {0x5, "shuffle", "v>v vv>v", "into=vector mode=55", "shuffle:55", true},
    {0x5, "shuffle", "v>v vv>v", "mode=55", "shuffle:55", true},
    {0x5, "shuffle", "v>a vv>a", "into=accumulator mode=55", "shuffle:55 shuffle:accumulator", true},
    {0x2, "shift_align", "vv>v", "bytes=32-63 step=3", "op", true},
    {0x2, "shift_align", "vv>v", "bytes=33-63 step=1", "shift_align:1", true},
    {0x2, "shift_align", "vv>v", "bytes=33-63 step=2", "shift_align:2", true},
    {0x2, "shift_align", "vv>v", "bytes=33-63 step=4", "shift_align:4", true},
    {0x7ffff80, "pxor", ">v", "bits=128", "op", true},
    {0x7ffff80, "movq", "v>v", "bits=128", "op", true},
    {0x7ffff80, "pand", "v>v", "bits=128 table=[16/0/255", "op", true},
    {0x7ffff80, "movsd movss", "vv>v", "bits=128", "op", true},
    {0x7ffff80, "shufpd", "vv>v", "bits=128 imm=0-3", "op", true},
    {0x7ffff00, "pshufb", "v>v", "bits=128 table=[16/0-15/128", "op", true},
    {0x7ffff00, "insertps", "vv>v", "bits=128 imm=0-255", "op", true},
    {0x7ffff00, "blendps", "vv>v", "bits=128 imm=0-15", "op", true},
    {0x7ffff00, "pblendvb", "vv>v", "bits=128 table=[16/0/255", "op", true},
    {0x7fffe00, "vpblendd", "vv>v", "bits=128 imm=0-15", "op", true},
    {0x6b6b400, "vextracti128", "v>v", "bits=256 imm=0-1", "op", true},
    {0x6b6b400, "pshufb", "v>v", "bits=256 table=[32/0-15/128", "op", true},
    {0x6b6b400, "pand", "v>v", "bits=256 table=[32/0/255", "op", true},
    {0x6b6b400, "vpermd", "v>v", "bits=256 table=[8/0-7", "op", true},
    {0x6b6b400, "pblendw", "vv>v", "bits=128,256 imm=0-255", "op", true},
    {0x6b6b400, "vinserti128", "vv>v", "bits=256 imm=0-1", "op", true},
    {0x6b6b400, "blendps vpblendd vperm2i128", "vv>v", "bits=256 imm=0-255", "op", true},
    {0x6b6b400, "shufpd", "vv>v", "bits=256 imm=0-15", "op", true},
    {0x6b6b400, "pblendvb", "vv>v", "bits=256 table=[32/0/255", "op", true},
    {0x2929400, "pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq vpbroadcastb vpbroadcastd vpbroadc"
     "astq vpbroadcastw", "v>v", "bits=128,256", "op", true},
    {0x2929400, "pshufd pshufhw pshuflw", "v>v", "bits=128,256 imm=0-255", "op", true},
    {0x2929400, "pslldq psrldq", "v>v", "bits=128,256 imm=1-15", "op", true},
    {0x2929400, "psrad", "v>v", "bits=128,256 imm=16,24", "op", true},
    {0x2929400, "psllq psrlq", "v>v", "bits=128,256 imm=8,16,24,32,40,48,56", "op", true},
    {0x2929400, "pslld psrld", "v>v", "bits=128,256 imm=8,16,24", "op", true},
    {0x2929400, "psllw psrlw", "v>v", "bits=128,256 imm=8", "op", true},
    {0x2929400, "vpermq", "v>v", "bits=256 imm=0-255", "op", true},
    {0x2929400, "packssdw packusdw packuswb por punpckhbw punpckhdq punpckhqdq punpckhwd punpcklbw punpck"
     "ldq punpcklqdq punpcklwd", "vv>v", "bits=128,256", "op", true},
    {0x2929400, "shufps", "vv>v", "bits=128,256 imm=0-255", "op", true},
    {0x2929400, "palignr", "vv>v", "bits=128,256 imm=1-15", "op", true},
    {0x73f3800, "pshufd", "v>v", "bits=128 imm=0-255 mask=0-15 zeroing=true", "op", true},
    {0x73f3800, "pshufhw pshuflw", "v>v", "bits=128 imm=0-255 mask=0-255 zeroing=true", "op", true},
    {0x73f3800, "psrad", "v>v", "bits=128 imm=16,24 mask=0-15 zeroing=true", "op", true},
    {0x73f3800, "psllq psrlq vprolq", "v>v", "bits=128 imm=8,16,24,32,40,48,56 mask=0-3 zeroing=true", "op", true},
    {0x73f3800, "pslld psrld vprold", "v>v", "bits=128 imm=8,16,24 mask=0-15 zeroing=true", "op", true},
    {0x73f3800, "psllw psrlw", "v>v", "bits=128 imm=8 mask=0-255 zeroing=true", "op", true},
    {0x73f3800, "pand", "v>v", "bits=128 mask=0-15 table=[16/0/255 zeroing=true", "op", true},
    {0x73f3800, "pmovzxbd pmovzxwd vmovdqu32 vpbroadcastd vpmovdb vpmovdw", "v>v", "bits=128 mask=0-15 zeroing=true", "op", true},
    {0x73f3800, "vpermw", "v>v", "bits=128 mask=0-255 table=[8/0-7 zeroing=true", "op", true},
    {0x73f3800, "pmovzxbw vpbroadcastw vpmovwb", "v>v", "bits=128 mask=0-255 zeroing=true", "op", true},
    {0x73f3800, "pmovzxbq pmovzxdq pmovzxwq vpbroadcastq vpmovqb vpmovqd vpmovqw", "v>v", "bits=128 mask=0-3 zeroing=true", "op", true},
    {0x73f3800, "pshufb", "v>v", "bits=128 mask=0-65535 table=[16/0-15/128 zeroing=true", "op", true},
    {0x73f3800, "vmovdqu8 vpbroadcastb", "v>v", "bits=128 mask=0-65535 zeroing=true", "op", true},
    {0x73f3800, "vpermw", "v>v", "bits=128 table=[8/0-7", "op", true},
    {0x73f3800, "pshufd", "vv>v", "bits=128 imm=0-255 mask=0-15", "op", true},
    {0x73f3800, "shufps", "vv>v", "bits=128 imm=0-255 mask=0-15 zeroing=true", "op", true},
    {0x73f3800, "pshufhw pshuflw", "vv>v", "bits=128 imm=0-255 mask=0-255", "op", true},
    {0x73f3800, "shufpd", "vv>v", "bits=128 imm=0-3 mask=0-3 zeroing=true", "op", true},
    {0x73f3800, "valignq", "vv>v", "bits=128 imm=1", "op", true},
    {0x73f3800, "valignq", "vv>v", "bits=128 imm=1 mask=0-3 zeroing=true", "op", true},
    {0x73f3800, "palignr", "vv>v", "bits=128 imm=1-15 mask=0-65535 zeroing=true", "op", true},
    {0x73f3800, "valignd", "vv>v", "bits=128 imm=1-3", "op", true},
    {0x73f3800, "valignd", "vv>v", "bits=128 imm=1-3 mask=0-15 zeroing=true", "op", true},
    {0x73f3800, "psrad", "vv>v", "bits=128 imm=16,24 mask=0-15", "op", true},
    {0x73f3800, "psllq psrlq vprolq", "vv>v", "bits=128 imm=8,16,24,32,40,48,56 mask=0-3", "op", true},
    {0x73f3800, "pslld psrld vprold", "vv>v", "bits=128 imm=8,16,24 mask=0-15", "op", true},
    {0x73f3800, "psllw psrlw", "vv>v", "bits=128 imm=8 mask=0-255", "op", true},
    {0x73f3800, "pmovzxbd pmovzxwd vmovdqu32 vpbroadcastd vpmovdb vpmovdw", "vv>v", "bits=128 mask=0-15", "op", true},
    {0x73f3800, "pand", "vv>v", "bits=128 mask=0-15 table=[16/0/255", "op", true},
    {0x73f3800, "vpermt2d", "vv>v", "bits=128 mask=0-15 table=[4/0-7 zeroing=true", "op", true},
    {0x73f3800, "por punpckhdq punpckldq", "vv>v", "bits=128 mask=0-15 zeroing=true", "op", true},
    {0x73f3800, "pmovzxbw vpbroadcastw vpmovwb", "vv>v", "bits=128 mask=0-255", "op", true},
    {0x73f3800, "vpermt2w", "vv>v", "bits=128 mask=0-255 table=[8/0-15 zeroing=true", "op", true},
    {0x73f3800, "vpermw", "vv>v", "bits=128 mask=0-255 table=[8/0-7", "op", true},
    {0x73f3800, "packssdw packusdw punpckhwd punpcklwd", "vv>v", "bits=128 mask=0-255 zeroing=true", "op", true},
    {0x73f3800, "pmovzxbq pmovzxdq pmovzxwq vpbroadcastq vpmovqb vpmovqd vpmovqw", "vv>v", "bits=128 mask=0-3", "op", true},
    {0x73f3800, "vpermt2q", "vv>v", "bits=128 mask=0-3 table=[2/0-3 zeroing=true", "op", true},
    {0x73f3800, "punpckhqdq punpcklqdq", "vv>v", "bits=128 mask=0-3 zeroing=true", "op", true},
    {0x73f3800, "vmovdqu8 vpbroadcastb", "vv>v", "bits=128 mask=0-65535", "op", true},
    {0x73f3800, "pshufb", "vv>v", "bits=128 mask=0-65535 table=[16/0-15/128", "op", true},
    {0x73f3800, "packuswb punpckhbw punpcklbw", "vv>v", "bits=128 mask=0-65535 zeroing=true", "op", true},
    {0x73f3800, "vpternlogd", "vv>v", "bits=128 table=[16/0/255", "op", true},
    {0x73f3800, "vpermt2q", "vv>v", "bits=128 table=[2/0-3", "op", true},
    {0x73f3800, "vpermt2d", "vv>v", "bits=128 table=[4/0-7", "op", true},
    {0x73f3800, "vpermt2w", "vv>v", "bits=128 table=[8/0-15", "op", true},
    {0x73f3800, "shufps", "vvv>v", "bits=128 imm=0-255 mask=0-15", "op", true},
    {0x73f3800, "shufpd", "vvv>v", "bits=128 imm=0-3 mask=0-3", "op", true},
    {0x73f3800, "valignq", "vvv>v", "bits=128 imm=1 mask=0-3", "op", true},
    {0x73f3800, "palignr", "vvv>v", "bits=128 imm=1-15 mask=0-65535", "op", true},
    {0x73f3800, "valignd", "vvv>v", "bits=128 imm=1-3 mask=0-15", "op", true},
    {0x73f3800, "por punpckhdq punpckldq", "vvv>v", "bits=128 mask=0-15", "op", true},
    {0x73f3800, "packssdw packusdw punpckhwd punpcklwd", "vvv>v", "bits=128 mask=0-255", "op", true},
    {0x73f3800, "punpckhqdq punpcklqdq", "vvv>v", "bits=128 mask=0-3", "op", true},
    {0x73f3800, "packuswb punpckhbw punpcklbw", "vvv>v", "bits=128 mask=0-65535", "op", true},
    {0x73f3800, "vpcompressd vpexpandd", "v>v", "bits=128 mask=0-15 zeroing=true", "op vpermw", true},
    {0x73f3800, "vpcompressq vpexpandq", "v>v", "bits=128 mask=0-3 zeroing=true", "op vpermw", true},
    {0x1494b80, "pshufd pshufhw pshuflw", "v>v", "bits=128 imm=0-255", "op", true},
    {0x1494b80, "pslldq psrldq", "v>v", "bits=128 imm=1-15", "op", true},
    {0x1494b80, "psrad", "v>v", "bits=128 imm=16,24", "op", true},
    {0x1494b80, "psllq psrlq", "v>v", "bits=128 imm=8,16,24,32,40,48,56", "op", true},
    {0x1494b80, "pslld psrld", "v>v", "bits=128 imm=8,16,24", "op", true},
    {0x1494b80, "psllw psrlw", "v>v", "bits=128 imm=8", "op", true},
    {0x1494b80, "packssdw packuswb por punpckhbw punpckhdq punpckhqdq punpckhwd punpcklbw punpckldq punpc"
     "klqdq punpcklwd", "vv>v", "bits=128", "op", true},
    {0x1494b80, "shufps", "vv>v", "bits=128 imm=0-255", "op", true},
    {0x1494b00, "pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq", "v>v", "bits=128", "op", true},
    {0x1494b00, "packusdw", "vv>v", "bits=128", "op", true},
    {0x1494b00, "pblendw", "vv>v", "bits=128 imm=0-255", "op", true},
    {0x1494b00, "palignr", "vv>v", "bits=128 imm=1-15", "op", true},
    {0x1494a00, "vpbroadcastb vpbroadcastd vpbroadcastq vpbroadcastw", "v>v", "bits=128", "op", true},
    {0x1090800, "vpmovm2b", "p>v", "bits=128", "op", true},
    {0x1090800, "vpmovb2m", "v>p", "bits=128", "op", true},
    {0x1090800, "vpmovdb vpmovdw vpmovqb vpmovqd vpmovqw vpmovwb", "v>v", "bits=128", "op", true},
    {0x1090800, "vprolq", "v>v", "bits=128 imm=8,16,24,32,40,48,56", "op", true},
    {0x1090800, "vprold", "v>v", "bits=128 imm=8,16,24", "op", true},
    {0x6363000, "vextracti32x4", "v>v", "bits=256 imm=0-1", "op", true},
    {0x6363000, "vextracti32x4", "v>v", "bits=256 imm=0-1 mask=0-15 zeroing=true", "op", true},
    {0x6363000, "vpermq", "v>v", "bits=256 imm=0-255 mask=0-15 zeroing=true", "op", true},
    {0x6363000, "pshufd", "v>v", "bits=256 imm=0-255 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "pshufhw pshuflw", "v>v", "bits=256 imm=0-255 mask=0-65535 zeroing=true", "op", true},
    {0x6363000, "psrad", "v>v", "bits=256 imm=16,24 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "psllq psrlq vprolq", "v>v", "bits=256 imm=8,16,24,32,40,48,56 mask=0-15 zeroing=true", "op", true},
    {0x6363000, "pslld psrld vprold", "v>v", "bits=256 imm=8,16,24 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "psllw psrlw", "v>v", "bits=256 imm=8 mask=0-65535 zeroing=true", "op", true},
    {0x6363000, "vpermq_table", "v>v", "bits=256 mask=0-15 table=[4/0-3 zeroing=true", "op", true},
    {0x6363000, "pmovzxbq pmovzxdq pmovzxwq vpbroadcastq vpmovqb vpmovqd vpmovqw", "v>v", "bits=256 mask=0-15 zeroing=true", "op", true},
    {0x6363000, "pand", "v>v", "bits=256 mask=0-255 table=[32/0/255 zeroing=true", "op", true},
    {0x6363000, "vpermd", "v>v", "bits=256 mask=0-255 table=[8/0-7 zeroing=true", "op", true},
    {0x6363000, "pmovzxbd pmovzxwd vmovdqu32 vpbroadcastd vpmovdb vpmovdw", "v>v", "bits=256 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "pshufb", "v>v", "bits=256 mask=0-4294967295 table=[32/0-15/128 zeroing=true", "op", true},
    {0x6363000, "vmovdqu8 vpbroadcastb", "v>v", "bits=256 mask=0-4294967295 zeroing=true", "op", true},
    {0x6363000, "vpermw", "v>v", "bits=256 mask=0-65535 table=[16/0-15 zeroing=true", "op", true},
    {0x6363000, "pmovzxbw vpbroadcastw vpmovwb", "v>v", "bits=256 mask=0-65535 zeroing=true", "op", true},
    {0x6363000, "vpermw", "v>v", "bits=256 table=[16/0-15", "op", true},
    {0x6363000, "vpermq_table", "v>v", "bits=256 table=[4/0-3", "op", true},
    {0x6363000, "vinserti32x4", "vv>v", "bits=256 imm=0-1", "op", true},
    {0x6363000, "vextracti32x4", "vv>v", "bits=256 imm=0-1 mask=0-15", "op", true},
    {0x6363000, "vinserti32x4", "vv>v", "bits=256 imm=0-1 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "vpermq", "vv>v", "bits=256 imm=0-255 mask=0-15", "op", true},
    {0x6363000, "pshufd", "vv>v", "bits=256 imm=0-255 mask=0-255", "op", true},
    {0x6363000, "shufps", "vv>v", "bits=256 imm=0-255 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "pshufhw pshuflw", "vv>v", "bits=256 imm=0-255 mask=0-65535", "op", true},
    {0x6363000, "shufpd", "vv>v", "bits=256 imm=0-15 mask=0-15 zeroing=true", "op", true},
    {0x6363000, "vshufi32x4", "vv>v", "bits=256 imm=0-3", "op", true},
    {0x6363000, "vshufi32x4", "vv>v", "bits=256 imm=0-3 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "palignr", "vv>v", "bits=256 imm=1-15 mask=0-4294967295 zeroing=true", "op", true},
    {0x6363000, "valignq", "vv>v", "bits=256 imm=1-3", "op", true},
    {0x6363000, "valignq", "vv>v", "bits=256 imm=1-3 mask=0-15 zeroing=true", "op", true},
    {0x6363000, "valignd", "vv>v", "bits=256 imm=1-7", "op", true},
    {0x6363000, "valignd", "vv>v", "bits=256 imm=1-7 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "psrad", "vv>v", "bits=256 imm=16,24 mask=0-255", "op", true},
    {0x6363000, "psllq psrlq vprolq", "vv>v", "bits=256 imm=8,16,24,32,40,48,56 mask=0-15", "op", true},
    {0x6363000, "pslld psrld vprold", "vv>v", "bits=256 imm=8,16,24 mask=0-255", "op", true},
    {0x6363000, "psllw psrlw", "vv>v", "bits=256 imm=8 mask=0-65535", "op", true},
    {0x6363000, "pmovzxbq pmovzxdq pmovzxwq vpbroadcastq vpmovqb vpmovqd vpmovqw", "vv>v", "bits=256 mask=0-15", "op", true},
    {0x6363000, "vpermq_table", "vv>v", "bits=256 mask=0-15 table=[4/0-3", "op", true},
    {0x6363000, "vpermt2q", "vv>v", "bits=256 mask=0-15 table=[4/0-7 zeroing=true", "op", true},
    {0x6363000, "punpckhqdq punpcklqdq", "vv>v", "bits=256 mask=0-15 zeroing=true", "op", true},
    {0x6363000, "pmovzxbd pmovzxwd vmovdqu32 vpbroadcastd vpmovdb vpmovdw", "vv>v", "bits=256 mask=0-255", "op", true},
    {0x6363000, "pand", "vv>v", "bits=256 mask=0-255 table=[32/0/255", "op", true},
    {0x6363000, "vpermt2d", "vv>v", "bits=256 mask=0-255 table=[8/0-15 zeroing=true", "op", true},
    {0x6363000, "vpermd", "vv>v", "bits=256 mask=0-255 table=[8/0-7", "op", true},
    {0x6363000, "por punpckhdq punpckldq", "vv>v", "bits=256 mask=0-255 zeroing=true", "op", true},
    {0x6363000, "vmovdqu8 vpbroadcastb", "vv>v", "bits=256 mask=0-4294967295", "op", true},
    {0x6363000, "pshufb", "vv>v", "bits=256 mask=0-4294967295 table=[32/0-15/128", "op", true},
    {0x6363000, "packuswb punpckhbw punpcklbw", "vv>v", "bits=256 mask=0-4294967295 zeroing=true", "op", true},
    {0x6363000, "pmovzxbw vpbroadcastw vpmovwb", "vv>v", "bits=256 mask=0-65535", "op", true},
    {0x6363000, "vpermw", "vv>v", "bits=256 mask=0-65535 table=[16/0-15", "op", true},
    {0x6363000, "vpermt2w", "vv>v", "bits=256 mask=0-65535 table=[16/0-31 zeroing=true", "op", true},
    {0x6363000, "packssdw packusdw punpckhwd punpcklwd", "vv>v", "bits=256 mask=0-65535 zeroing=true", "op", true},
    {0x6363000, "vpermt2w", "vv>v", "bits=256 table=[16/0-31", "op", true},
    {0x6363000, "vpternlogd", "vv>v", "bits=256 table=[32/0/255", "op", true},
    {0x6363000, "vpermt2q", "vv>v", "bits=256 table=[4/0-7", "op", true},
    {0x6363000, "vpermt2d", "vv>v", "bits=256 table=[8/0-15", "op", true},
    {0x6363000, "vinserti32x4", "vvv>v", "bits=256 imm=0-1 mask=0-255", "op", true},
    {0x6363000, "shufps", "vvv>v", "bits=256 imm=0-255 mask=0-255", "op", true},
    {0x6363000, "shufpd", "vvv>v", "bits=256 imm=0-15 mask=0-15", "op", true},
    {0x6363000, "vshufi32x4", "vvv>v", "bits=256 imm=0-3 mask=0-255", "op", true},
    {0x6363000, "palignr", "vvv>v", "bits=256 imm=1-15 mask=0-4294967295", "op", true},
    {0x6363000, "valignq", "vvv>v", "bits=256 imm=1-3 mask=0-15", "op", true},
    {0x6363000, "valignd", "vvv>v", "bits=256 imm=1-7 mask=0-255", "op", true},
    {0x6363000, "punpckhqdq punpcklqdq", "vvv>v", "bits=256 mask=0-15", "op", true},
    {0x6363000, "por punpckhdq punpckldq", "vvv>v", "bits=256 mask=0-255", "op", true},
    {0x6363000, "packuswb punpckhbw punpcklbw", "vvv>v", "bits=256 mask=0-4294967295", "op", true},
    {0x6363000, "packssdw packusdw punpckhwd punpcklwd", "vvv>v", "bits=256 mask=0-65535", "op", true},
    {0x6363000, "vpcompressq vpexpandq", "v>v", "bits=256 mask=0-15 zeroing=true", "op vpermw", true},
    {0x6363000, "vpcompressd vpexpandd", "v>v", "bits=256 mask=0-255 zeroing=true", "op vpermw", true},
    {0x2121000, "vpmovm2b", "p>v", "bits=256", "op", true},
    {0x2121000, "vpmovb2m", "v>p", "bits=256", "op", true},
    {0x2121000, "vpmovdb vpmovdw vpmovqb vpmovqd vpmovqw vpmovwb", "v>v", "bits=128,256", "op", true},
    {0x2121000, "vprolq", "v>v", "bits=128,256 imm=8,16,24,32,40,48,56", "op", true},
    {0x2121000, "vprold", "v>v", "bits=128,256 imm=8,16,24", "op", true},
    {0x4242000, "vpmovm2b", "p>v", "bits=512", "op", true},
    {0x4242000, "vpmovb2m", "v>p", "bits=512", "op", true},
    {0x4242000, "pmovzxbd pmovzxbq pmovzxbw pmovzxdq pmovzxwd pmovzxwq vpbroadcastb vpbroadcastd vpbroadc"
     "astq vpbroadcastw vpmovdb vpmovdw vpmovqb vpmovqd vpmovqw vpmovwb", "v>v", "bits=128,256,512", "op", true},
    {0x4242000, "pshufd pshufhw pshuflw", "v>v", "bits=128,256,512 imm=0-255", "op", true},
    {0x4242000, "pslldq psrldq", "v>v", "bits=128,256,512 imm=1-15", "op", true},
    {0x4242000, "psrad", "v>v", "bits=128,256,512 imm=16,24", "op", true},
    {0x4242000, "psllq psrlq vprolq", "v>v", "bits=128,256,512 imm=8,16,24,32,40,48,56", "op", true},
    {0x4242000, "pslld psrld vprold", "v>v", "bits=128,256,512 imm=8,16,24", "op", true},
    {0x4242000, "psllw psrlw", "v>v", "bits=128,256,512 imm=8", "op", true},
    {0x4242000, "vpermq", "v>v", "bits=256,512 imm=0-255", "op", true},
    {0x4242000, "vextracti64x4", "v>v", "bits=512 imm=0-1", "op", true},
    {0x4242000, "vextracti64x4", "v>v", "bits=512 imm=0-1 mask=0-15 zeroing=true", "op", true},
    {0x4242000, "vpermq", "v>v", "bits=512 imm=0-255 mask=0-255 zeroing=true", "op", true},
    {0x4242000, "pshufhw pshuflw", "v>v", "bits=512 imm=0-255 mask=0-4294967295 zeroing=true", "op", true},
    {0x4242000, "pshufd", "v>v", "bits=512 imm=0-255 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "vextracti32x4", "v>v", "bits=512 imm=0-3", "op", true},
    {0x4242000, "vextracti32x4", "v>v", "bits=512 imm=0-3 mask=0-15 zeroing=true", "op", true},
    {0x4242000, "psrad", "v>v", "bits=512 imm=16,24 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "psllq psrlq vprolq", "v>v", "bits=512 imm=8,16,24,32,40,48,56 mask=0-255 zeroing=true", "op", true},
    {0x4242000, "pslld psrld vprold", "v>v", "bits=512 imm=8,16,24 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "psllw psrlw", "v>v", "bits=512 imm=8 mask=0-4294967295 zeroing=true", "op", true},
    {0x4242000, "pshufb", "v>v", "bits=512 mask=0-18446744073709551615 table=[64/0-15/128 zeroing=true", "op", true},
    {0x4242000, "vmovdqu8 vpbroadcastb", "v>v", "bits=512 mask=0-18446744073709551615 zeroing=true", "op", true},
    {0x4242000, "vpermq_table", "v>v", "bits=512 mask=0-255 table=[8/0-7 zeroing=true", "op", true},
    {0x4242000, "pmovzxbq pmovzxdq pmovzxwq vpbroadcastq vpmovqb vpmovqd vpmovqw", "v>v", "bits=512 mask=0-255 zeroing=true", "op", true},
    {0x4242000, "vpermw", "v>v", "bits=512 mask=0-4294967295 table=[32/0-31 zeroing=true", "op", true},
    {0x4242000, "pmovzxbw vpbroadcastw vpmovwb", "v>v", "bits=512 mask=0-4294967295 zeroing=true", "op", true},
    {0x4242000, "vpermd", "v>v", "bits=512 mask=0-65535 table=[16/0-15 zeroing=true", "op", true},
    {0x4242000, "pand", "v>v", "bits=512 mask=0-65535 table=[64/0/255 zeroing=true", "op", true},
    {0x4242000, "pmovzxbd pmovzxwd vmovdqu32 vpbroadcastd vpmovdb vpmovdw", "v>v", "bits=512 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "vpermd", "v>v", "bits=512 table=[16/0-15", "op", true},
    {0x4242000, "vpermw", "v>v", "bits=512 table=[32/0-31", "op", true},
    {0x4242000, "pshufb", "v>v", "bits=512 table=[64/0-15/128", "op", true},
    {0x4242000, "pand", "v>v", "bits=512 table=[64/0/255", "op", true},
    {0x4242000, "vpermq_table", "v>v", "bits=512 table=[8/0-7", "op", true},
    {0x4242000, "packssdw packusdw packuswb por punpckhbw punpckhdq punpckhqdq punpckhwd punpcklbw punpck"
     "ldq punpcklqdq punpcklwd", "vv>v", "bits=128,256,512", "op", true},
    {0x4242000, "shufps", "vv>v", "bits=128,256,512 imm=0-255", "op", true},
    {0x4242000, "palignr", "vv>v", "bits=128,256,512 imm=1-15", "op", true},
    {0x4242000, "vinserti64x4", "vv>v", "bits=512 imm=0-1", "op", true},
    {0x4242000, "vextracti64x4", "vv>v", "bits=512 imm=0-1 mask=0-15", "op", true},
    {0x4242000, "vinserti64x4", "vv>v", "bits=512 imm=0-1 mask=0-255 zeroing=true", "op", true},
    {0x4242000, "shufpd vshufi32x4", "vv>v", "bits=512 imm=0-255", "op", true},
    {0x4242000, "vpermq", "vv>v", "bits=512 imm=0-255 mask=0-255", "op", true},
    {0x4242000, "shufpd", "vv>v", "bits=512 imm=0-255 mask=0-255 zeroing=true", "op", true},
    {0x4242000, "pshufhw pshuflw", "vv>v", "bits=512 imm=0-255 mask=0-4294967295", "op", true},
    {0x4242000, "pshufd", "vv>v", "bits=512 imm=0-255 mask=0-65535", "op", true},
    {0x4242000, "shufps vshufi32x4", "vv>v", "bits=512 imm=0-255 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "vinserti32x4", "vv>v", "bits=512 imm=0-3", "op", true},
    {0x4242000, "vextracti32x4", "vv>v", "bits=512 imm=0-3 mask=0-15", "op", true},
    {0x4242000, "vinserti32x4", "vv>v", "bits=512 imm=0-3 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "valignd", "vv>v", "bits=512 imm=1-15", "op", true},
    {0x4242000, "palignr", "vv>v", "bits=512 imm=1-15 mask=0-18446744073709551615 zeroing=true", "op", true},
    {0x4242000, "valignd", "vv>v", "bits=512 imm=1-15 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "valignq", "vv>v", "bits=512 imm=1-7", "op", true},
    {0x4242000, "valignq", "vv>v", "bits=512 imm=1-7 mask=0-255 zeroing=true", "op", true},
    {0x4242000, "psrad", "vv>v", "bits=512 imm=16,24 mask=0-65535", "op", true},
    {0x4242000, "psllq psrlq vprolq", "vv>v", "bits=512 imm=8,16,24,32,40,48,56 mask=0-255", "op", true},
    {0x4242000, "pslld psrld vprold", "vv>v", "bits=512 imm=8,16,24 mask=0-65535", "op", true},
    {0x4242000, "psllw psrlw", "vv>v", "bits=512 imm=8 mask=0-4294967295", "op", true},
    {0x4242000, "vmovdqu8 vpbroadcastb", "vv>v", "bits=512 mask=0-18446744073709551615", "op", true},
    {0x4242000, "pshufb", "vv>v", "bits=512 mask=0-18446744073709551615 table=[64/0-15/128", "op", true},
    {0x4242000, "packuswb punpckhbw punpcklbw", "vv>v", "bits=512 mask=0-18446744073709551615 zeroing=true", "op", true},
    {0x4242000, "pmovzxbq pmovzxdq pmovzxwq vpbroadcastq vpmovqb vpmovqd vpmovqw", "vv>v", "bits=512 mask=0-255", "op", true},
    {0x4242000, "vpermt2q", "vv>v", "bits=512 mask=0-255 table=[8/0-15 zeroing=true", "op", true},
    {0x4242000, "vpermq_table", "vv>v", "bits=512 mask=0-255 table=[8/0-7", "op", true},
    {0x4242000, "punpckhqdq punpcklqdq", "vv>v", "bits=512 mask=0-255 zeroing=true", "op", true},
    {0x4242000, "pmovzxbw vpbroadcastw vpmovwb", "vv>v", "bits=512 mask=0-4294967295", "op", true},
    {0x4242000, "vpermw", "vv>v", "bits=512 mask=0-4294967295 table=[32/0-31", "op", true},
    {0x4242000, "vpermt2w", "vv>v", "bits=512 mask=0-4294967295 table=[32/0-63 zeroing=true", "op", true},
    {0x4242000, "packssdw packusdw punpckhwd punpcklwd", "vv>v", "bits=512 mask=0-4294967295 zeroing=true", "op", true},
    {0x4242000, "pmovzxbd pmovzxwd vmovdqu32 vpbroadcastd vpmovdb vpmovdw", "vv>v", "bits=512 mask=0-65535", "op", true},
    {0x4242000, "vpermd", "vv>v", "bits=512 mask=0-65535 table=[16/0-15", "op", true},
    {0x4242000, "vpermt2d", "vv>v", "bits=512 mask=0-65535 table=[16/0-31 zeroing=true", "op", true},
    {0x4242000, "pand", "vv>v", "bits=512 mask=0-65535 table=[64/0/255", "op", true},
    {0x4242000, "por punpckhdq punpckldq", "vv>v", "bits=512 mask=0-65535 zeroing=true", "op", true},
    {0x4242000, "vpermt2d", "vv>v", "bits=512 table=[16/0-31", "op", true},
    {0x4242000, "vpermt2w", "vv>v", "bits=512 table=[32/0-63", "op", true},
    {0x4242000, "vpternlogd", "vv>v", "bits=512 table=[64/0/255", "op", true},
    {0x4242000, "vpermt2q", "vv>v", "bits=512 table=[8/0-15", "op", true},
    {0x4242000, "vinserti64x4", "vvv>v", "bits=512 imm=0-1 mask=0-255", "op", true},
    {0x4242000, "shufpd", "vvv>v", "bits=512 imm=0-255 mask=0-255", "op", true},
    {0x4242000, "shufps vshufi32x4", "vvv>v", "bits=512 imm=0-255 mask=0-65535", "op", true},
    {0x4242000, "vinserti32x4", "vvv>v", "bits=512 imm=0-3 mask=0-65535", "op", true},
    {0x4242000, "palignr", "vvv>v", "bits=512 imm=1-15 mask=0-18446744073709551615", "op", true},
    {0x4242000, "valignd", "vvv>v", "bits=512 imm=1-15 mask=0-65535", "op", true},
    {0x4242000, "valignq", "vvv>v", "bits=512 imm=1-7 mask=0-255", "op", true},
    {0x4242000, "packuswb punpckhbw punpcklbw", "vvv>v", "bits=512 mask=0-18446744073709551615", "op", true},
    {0x4242000, "punpckhqdq punpcklqdq", "vvv>v", "bits=512 mask=0-255", "op", true},
    {0x4242000, "packssdw packusdw punpckhwd punpcklwd", "vvv>v", "bits=512 mask=0-4294967295", "op", true},
    {0x4242000, "por punpckhdq punpckldq", "vvv>v", "bits=512 mask=0-65535", "op", true},
    {0x4242000, "vpcompressq vpexpandq", "v>v", "bits=512 mask=0-255 zeroing=true", "op vpermw", true},
    {0x4242000, "vpcompressd vpexpandd", "v>v", "bits=512 mask=0-65535 zeroing=true", "op vpermw", true},
    {0x7380000, "vpermb", "v>v", "bits=128 mask=0-65535 table=[16/0-15 zeroing=true", "op", true},
    {0x7380000, "vpmultishiftqb", "v>v", "bits=128 mask=0-65535 table=[16/0/8/16/24/32/40/48/56 zeroing=true", "op", true},
    {0x7380000, "vpermb", "v>v", "bits=128 table=[16/0-15", "op", true},
    {0x7380000, "vpmultishiftqb", "v>v", "bits=128 table=[16/0/8/16/24/32/40/48/56", "op", true},
    {0x7380000, "vpshldq", "vv>v", "bits=128 imm=8,16,24,32,40,48,56 mask=0-3 zeroing=true", "op", true},
    {0x7380000, "vpshldd", "vv>v", "bits=128 imm=8,16,24 mask=0-15 zeroing=true", "op", true},
    {0x7380000, "vpshldw", "vv>v", "bits=128 imm=8 mask=0-255 zeroing=true", "op", true},
    {0x7380000, "vpermb", "vv>v", "bits=128 mask=0-65535 table=[16/0-15", "op", true},
    {0x7380000, "vpermt2b", "vv>v", "bits=128 mask=0-65535 table=[16/0-31 zeroing=true", "op", true},
    {0x7380000, "vpmultishiftqb", "vv>v", "bits=128 mask=0-65535 table=[16/0/8/16/24/32/40/48/56", "op", true},
    {0x7380000, "vpermt2b", "vv>v", "bits=128 table=[16/0-31", "op", true},
    {0x7380000, "vpshldq", "vvv>v", "bits=128 imm=8,16,24,32,40,48,56 mask=0-3", "op", true},
    {0x7380000, "vpshldd", "vvv>v", "bits=128 imm=8,16,24 mask=0-15", "op", true},
    {0x7380000, "vpshldw", "vvv>v", "bits=128 imm=8 mask=0-255", "op", true},
    {0x7380000, "vpcompressb vpexpandb", "v>v", "bits=128 mask=0-65535 zeroing=true", "op vpermb", true},
    {0x7380000, "vpcompressw vpexpandw", "v>v", "bits=128 mask=0-255 zeroing=true", "op vpermw", true},
    {0x1080000, "vpshldq", "vv>v", "bits=128 imm=8,16,24,32,40,48,56", "op", true},
    {0x1080000, "vpshldd", "vv>v", "bits=128 imm=8,16,24", "op", true},
    {0x1080000, "vpshldw", "vv>v", "bits=128 imm=8", "op", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=101", "shuffle:101", true},
    {0x4, "shuffle", "v>v vv>v", "mode=101", "shuffle:101", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=101", "shuffle:101 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=102", "shuffle:102", true},
    {0x4, "shuffle", "v>v vv>v", "mode=102", "shuffle:102", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=102", "shuffle:102 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=104", "shuffle:104", true},
    {0x4, "shuffle", "v>v vv>v", "mode=104", "shuffle:104", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=104", "shuffle:104 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=105", "shuffle:105", true},
    {0x4, "shuffle", "v>v vv>v", "mode=105", "shuffle:105", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=105", "shuffle:105 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=106", "shuffle:106", true},
    {0x4, "shuffle", "v>v vv>v", "mode=106", "shuffle:106", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=106", "shuffle:106 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=58", "shuffle:58", true},
    {0x4, "shuffle", "v>v vv>v", "mode=58", "shuffle:58", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=58", "shuffle:58 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=59", "shuffle:59", true},
    {0x4, "shuffle", "v>v vv>v", "mode=59", "shuffle:59", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=59", "shuffle:59 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=60", "shuffle:60", true},
    {0x4, "shuffle", "v>v vv>v", "mode=60", "shuffle:60", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=60", "shuffle:60 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=66", "shuffle:66", true},
    {0x4, "shuffle", "v>v vv>v", "mode=66", "shuffle:66", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=66", "shuffle:66 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=67", "shuffle:67", true},
    {0x4, "shuffle", "v>v vv>v", "mode=67", "shuffle:67", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=67", "shuffle:67 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=68", "shuffle:68", true},
    {0x4, "shuffle", "v>v vv>v", "mode=68", "shuffle:68", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=68", "shuffle:68 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=69", "shuffle:69", true},
    {0x4, "shuffle", "v>v vv>v", "mode=69", "shuffle:69", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=69", "shuffle:69 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=72", "shuffle:72", true},
    {0x4, "shuffle", "v>v vv>v", "mode=72", "shuffle:72", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=72", "shuffle:72 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=73", "shuffle:73", true},
    {0x4, "shuffle", "v>v vv>v", "mode=73", "shuffle:73", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=73", "shuffle:73 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=74", "shuffle:74", true},
    {0x4, "shuffle", "v>v vv>v", "mode=74", "shuffle:74", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=74", "shuffle:74 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=75", "shuffle:75", true},
    {0x4, "shuffle", "v>v vv>v", "mode=75", "shuffle:75", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=75", "shuffle:75 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=76", "shuffle:76", true},
    {0x4, "shuffle", "v>v vv>v", "mode=76", "shuffle:76", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=76", "shuffle:76 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=77", "shuffle:77", true},
    {0x4, "shuffle", "v>v vv>v", "mode=77", "shuffle:77", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=77", "shuffle:77 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=82", "shuffle:82", true},
    {0x4, "shuffle", "v>v vv>v", "mode=82", "shuffle:82", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=82", "shuffle:82 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=83", "shuffle:83", true},
    {0x4, "shuffle", "v>v vv>v", "mode=83", "shuffle:83", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=83", "shuffle:83 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=86", "shuffle:86", true},
    {0x4, "shuffle", "v>v vv>v", "mode=86", "shuffle:86", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=86", "shuffle:86 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=87", "shuffle:87", true},
    {0x4, "shuffle", "v>v vv>v", "mode=87", "shuffle:87", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=87", "shuffle:87 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=88", "shuffle:88", true},
    {0x4, "shuffle", "v>v vv>v", "mode=88", "shuffle:88", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=88", "shuffle:88 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=89", "shuffle:89", true},
    {0x4, "shuffle", "v>v vv>v", "mode=89", "shuffle:89", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=89", "shuffle:89 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=90", "shuffle:90", true},
    {0x4, "shuffle", "v>v vv>v", "mode=90", "shuffle:90", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=90", "shuffle:90 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=91", "shuffle:91", true},
    {0x4, "shuffle", "v>v vv>v", "mode=91", "shuffle:91", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=91", "shuffle:91 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=92", "shuffle:92", true},
    {0x4, "shuffle", "v>v vv>v", "mode=92", "shuffle:92", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=92", "shuffle:92 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=98", "shuffle:98", true},
    {0x4, "shuffle", "v>v vv>v", "mode=98", "shuffle:98", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=98", "shuffle:98 shuffle:accumulator", true},
    {0x4, "shuffle", "v>v vv>v", "into=vector mode=99", "shuffle:99", true},
    {0x4, "shuffle", "v>v vv>v", "mode=99", "shuffle:99", true},
    {0x4, "shuffle", "v>a vv>a", "into=accumulator mode=99", "shuffle:99 shuffle:accumulator", true},
    {0x6300000, "vpermb", "v>v", "bits=256 mask=0-4294967295 table=[32/0-31 zeroing=true", "op", true},
    {0x6300000, "vpmultishiftqb", "v>v", "bits=256 mask=0-4294967295 table=[32/0/8/16/24/32/40/48/56 zeroing=true", "op", true},
    {0x6300000, "vpermb", "v>v", "bits=256 table=[32/0-31", "op", true},
    {0x6300000, "vpmultishiftqb", "v>v", "bits=256 table=[32/0/8/16/24/32/40/48/56", "op", true},
    {0x6300000, "vpshldq", "vv>v", "bits=256 imm=8,16,24,32,40,48,56 mask=0-15 zeroing=true", "op", true},
    {0x6300000, "vpshldd", "vv>v", "bits=256 imm=8,16,24 mask=0-255 zeroing=true", "op", true},
    {0x6300000, "vpshldw", "vv>v", "bits=256 imm=8 mask=0-65535 zeroing=true", "op", true},
    {0x6300000, "vpermb", "vv>v", "bits=256 mask=0-4294967295 table=[32/0-31", "op", true},
    {0x6300000, "vpermt2b", "vv>v", "bits=256 mask=0-4294967295 table=[32/0-63 zeroing=true", "op", true},
    {0x6300000, "vpmultishiftqb", "vv>v", "bits=256 mask=0-4294967295 table=[32/0/8/16/24/32/40/48/56", "op", true},
    {0x6300000, "vpermt2b", "vv>v", "bits=256 table=[32/0-63", "op", true},
    {0x6300000, "vpshldq", "vvv>v", "bits=256 imm=8,16,24,32,40,48,56 mask=0-15", "op", true},
    {0x6300000, "vpshldd", "vvv>v", "bits=256 imm=8,16,24 mask=0-255", "op", true},
    {0x6300000, "vpshldw", "vvv>v", "bits=256 imm=8 mask=0-65535", "op", true},
    {0x6300000, "vpcompressb vpexpandb", "v>v", "bits=256 mask=0-4294967295 zeroing=true", "op vpermb", true},
    {0x6300000, "vpcompressw vpexpandw", "v>v", "bits=256 mask=0-65535 zeroing=true", "op vpermw", true},
    {0x2100000, "vpshldq", "vv>v", "bits=128,256 imm=8,16,24,32,40,48,56", "op", true},
    {0x2100000, "vpshldd", "vv>v", "bits=128,256 imm=8,16,24", "op", true},
    {0x2100000, "vpshldw", "vv>v", "bits=128,256 imm=8", "op", true},
    {0x4200000, "vpermb", "v>v", "bits=512 mask=0-18446744073709551615 table=[64/0-63 zeroing=true", "op", true},
    {0x4200000, "vpmultishiftqb", "v>v", "bits=512 mask=0-18446744073709551615 table=[64/0/8/16/24/32/40/48/56 zeroing=true", "op", true},
    {0x4200000, "vpermb", "v>v", "bits=512 table=[64/0-63", "op", true},
    {0x4200000, "vpmultishiftqb", "v>v", "bits=512 table=[64/0/8/16/24/32/40/48/56", "op", true},
    {0x4200000, "vpshldq", "vv>v", "bits=128,256,512 imm=8,16,24,32,40,48,56", "op", true},
    {0x4200000, "vpshldd", "vv>v", "bits=128,256,512 imm=8,16,24", "op", true},
    {0x4200000, "vpshldw", "vv>v", "bits=128,256,512 imm=8", "op", true},
    {0x4200000, "vpshldq", "vv>v", "bits=512 imm=8,16,24,32,40,48,56 mask=0-255 zeroing=true", "op", true},
    {0x4200000, "vpshldd", "vv>v", "bits=512 imm=8,16,24 mask=0-65535 zeroing=true", "op", true},
    {0x4200000, "vpshldw", "vv>v", "bits=512 imm=8 mask=0-4294967295 zeroing=true", "op", true},
    {0x4200000, "vpermt2b", "vv>v", "bits=512 mask=0-18446744073709551615 table=[64/0-127 zeroing=true", "op", true},
    {0x4200000, "vpermb", "vv>v", "bits=512 mask=0-18446744073709551615 table=[64/0-63", "op", true},
    {0x4200000, "vpmultishiftqb", "vv>v", "bits=512 mask=0-18446744073709551615 table=[64/0/8/16/24/32/40/48/56", "op", true},
    {0x4200000, "vpermt2b", "vv>v", "bits=512 table=[64/0-127", "op", true},
    {0x4200000, "vpshldq", "vvv>v", "bits=512 imm=8,16,24,32,40,48,56 mask=0-255", "op", true},
    {0x4200000, "vpshldd", "vvv>v", "bits=512 imm=8,16,24 mask=0-65535", "op", true},
    {0x4200000, "vpshldw", "vvv>v", "bits=512 imm=8 mask=0-4294967295", "op", true},
    {0x4200000, "vpcompressb vpexpandb", "v>v", "bits=512 mask=0-18446744073709551615 zeroing=true", "op vpermb", true},
    {0x4200000, "vpcompressw vpexpandw", "v>v", "bits=512 mask=0-4294967295 zeroing=true", "op vpermw", true},
    {0x8, "shrn ushll ushll2", "v>v", "bits=16 bytes=0-2", "op", true},
    {0x8, "shl ushr", "v>v", "bits=16 bytes=1 form=half", "op", true},
    {0x8, "and", "v>v", "bits=16 form=half keep=1-2", "op", true},
    {0x8, "dup", "v>v", "bits=16 form=half lane=0-7", "op", true},
    {0x8, "rev", "v>v", "bits=16 form=half within=32,64", "op", true},
    {0x8, "dup_scalar ins_zero", "v>v", "bits=16 lane=0-7", "op", true},
    {0x8, "shrn ushll ushll2", "v>v", "bits=32 bytes=0-4", "op", true},
    {0x8, "shl ushr", "v>v", "bits=32 bytes=1-3 form=half", "op", true},
    {0x8, "and", "v>v", "bits=32 form=half keep=7,11,13-14", "op", true},
    {0x8, "dup", "v>v", "bits=32 form=half lane=0-3", "op", true},
    {0x8, "rev", "v>v", "bits=32 form=half within=64", "op", true},
    {0x8, "and", "v>v", "bits=32 keep=7,11,13-14", "op", true},
    {0x8, "dup_scalar ins_zero", "v>v", "bits=32 lane=0-3", "op", true},
    {0x8, "shl ushr", "v>v", "bits=64 bytes=1-7 form=half", "op", true},
    {0x8, "dup_scalar ins_zero", "v>v", "bits=64 lane=0-1", "op", true},
    {0x8, "shrn ushll ushll2", "v>v", "bits=8 bytes=0-1", "op", true},
    {0x8, "dup", "v>v", "bits=8 form=half lane=0-15", "op", true},
    {0x8, "rev", "v>v", "bits=8 form=half within=16,32,64", "op", true},
    {0x8, "dup_scalar ins_zero", "v>v", "bits=8 lane=0-15", "op", true},
    {0x8, "shrn2", "vv>v", "bits=16 bytes=0-2", "op", true},
    {0x8, "sli sri", "vv>v", "bits=16 bytes=1 form=half", "op", true},
    {0x8, "ins", "vv>v", "bits=16 from=0-7 to=0-7", "op", true},
    {0x8, "trn1 trn2 uzp1 uzp2 zip1 zip2", "vv>v", "bits=8,16,32 form=half", "op", true},
    {0x8, "shrn2", "vv>v", "bits=32 bytes=0-4", "op", true},
    {0x8, "sli sri", "vv>v", "bits=32 bytes=1-3 form=half", "op", true},
    {0x8, "ins", "vv>v", "bits=32 from=0-3 to=0-3", "op", true},
    {0x8, "sli sri", "vv>v", "bits=64 bytes=1-7 form=half", "op", true},
    {0x8, "ins", "vv>v", "bits=64 from=0-1 to=0-1", "op", true},
    {0x8, "shrn2", "vv>v", "bits=8 bytes=0-1", "op", true},
    {0x8, "ins", "vv>v", "bits=8 from=0-15 to=0-15", "op", true},
    {0x8, "ext", "vv>v", "bytes=1-7 form=half", "op", true},
    {0x8, "bsl", "vv>v", "form=half mask=0-255", "op", true},
    {0x8, "bsl", "vv>v", "mask=0-65535", "op", true},
    {0x8, "tbl", "v>v", "bits=8 form=half indices=[8/0-255 tables=1", "tbl:1", true},
    {0x8, "tbl", "vv>v", "bits=8 form=half indices=[8/0-255 tables=2", "tbl:2", true},
    {0x8, "tbl", "vvv>v", "bits=8 form=half indices=[8/0-255 tables=3", "tbl:3", true},
    {0x8, "tbl", "vvv>v", "bits=8 indices=[16/0-255 tables=3", "tbl:3", true},
    {0x8, "tbl", "vvvv>v", "bits=8 form=half indices=[8/0-255 tables=4", "tbl:4", true},
    {0x8, "tbl", "vvvv>v", "bits=8 indices=[16/0-255 tables=4", "tbl:4", true},
    {0x8, "tbx", "vv>v", "bits=8 form=half indices=[8/0-255 tables=1", "tbx:1", true},
    {0x8, "tbx", "vvv>v", "bits=8 form=half indices=[8/0-255 tables=2", "tbx:2", true},
    {0x8, "tbx", "vvv>v", "bits=8 indices=[16/0-255 tables=2", "tbx:2", true},
    {0x8, "tbx", "vvvv>v", "bits=8 form=half indices=[8/0-255 tables=3", "tbx:3", true},
    {0x8, "tbx", "vvvv>v", "bits=8 indices=[16/0-255 tables=3", "tbx:3", true},
    {0x8, "tbx", "vvvvv>v", "bits=8 form=half indices=[8/0-255 tables=4", "tbx:4", true},
    {0x8, "tbx", "vvvvv>v", "bits=8 indices=[16/0-255 tables=4", "tbx:4", true},
    {0x18, "dup", "v>v", "bits=16 lane=0-7", "op", true},
    {0x18, "dup", "v>v", "bits=32 lane=0-3", "op", true},
    {0x18, "dup", "v>v", "bits=64 lane=0-1", "op", true},
    {0x18, "dup", "v>v", "bits=8 lane=0-15", "op", true},
    {0x18, "ext", "vv>v", "bytes=1-15", "op", true},
    {0x18, "tbl", "v>v", "bits=8 indices=[16/0-255 tables=1", "tbl:1", true},
    {0x18, "tbl", "vv>v", "bits=8 indices=[16/0-255 tables=2", "tbl:2", true},
    {0x18, "tbx", "vv>v", "bits=8 indices=[16/0-255 tables=1", "tbx:1", true},
    {0x78, "zero", ">v", "", "op", true},
    {0x78, "shl ushr", "v>v", "bits=16 bytes=1", "op", true},
    {0x78, "and", "v>v", "bits=16 keep=1-2", "op", true},
    {0x78, "rev", "v>v", "bits=16 within=32,64", "op", true},
    {0x78, "shl ushr", "v>v", "bits=32 bytes=1-3", "op", true},
    {0x78, "rev", "v>v", "bits=32 within=64", "op", true},
    {0x78, "shl ushr", "v>v", "bits=64 bytes=1-7", "op", true},
    {0x78, "rev", "v>v", "bits=8 within=16,32,64", "op", true},
    {0x78, "sli sri", "vv>v", "bits=16 bytes=1", "op", true},
    {0x78, "trn1 trn2 uzp1 uzp2 zip1 zip2", "vv>v", "bits=8,16,32,64", "op", true},
    {0x78, "sli sri", "vv>v", "bits=32 bytes=1-3", "op", true},
    {0x78, "sli sri", "vv>v", "bits=64 bytes=1-7", "op", true},
    {0x10, "sel", "pp>p", "form=predicate mask=0-65535", "op", true},
    {0x10, "splice", "vv>v", "bits=16 lanes=1-7", "op", true},
    {0x10, "splice", "vv>v", "bits=32 lanes=1-3", "op", true},
    {0x10, "splice", "vv>v", "bits=64 lanes=1", "op", true},
    {0x10, "splice", "vv>v", "bits=8 lanes=1-8", "op", true},
    {0x10, "sel", "vv>v", "mask=0-65535", "op", true},
    {0x10, "tbl", "v>v", "bits=16 indices=[8/0-255 tables=1", "tbl:1", true},
    {0x10, "tbl", "v>v", "bits=32 indices=[4/0-255 tables=1", "tbl:1", true},
    {0x10, "tbl", "v>v", "bits=64 indices=[2/0-255 tables=1", "tbl:1", true},
    {0x10, "tbl", "vv>v", "bits=16 indices=[8/0-255 tables=2", "tbl:2", true},
    {0x10, "tbl", "vv>v", "bits=32 indices=[4/0-255 tables=2", "tbl:2", true},
    {0x10, "tbl", "vv>v", "bits=64 indices=[2/0-255 tables=2", "tbl:2", true},
    {0x10, "tbx", "vv>v", "bits=16 indices=[8/0-255 tables=1", "tbx:1", true},
    {0x10, "tbx", "vv>v", "bits=32 indices=[4/0-255 tables=1", "tbx:1", true},
    {0x10, "tbx", "vv>v", "bits=64 indices=[2/0-255 tables=1", "tbx:1", true},
    {0x70, "zero", ">p", "form=predicate", "op", true},
    {0x70, "rev", "p>p", "bits=8,16,32,64 form=predicate", "op", true},
    {0x70, "uunpkhi uunpklo", "p>p", "bits=8 form=predicate", "op", true},
    {0x70, "cpy", "p>v", "", "op", true},
    {0x70, "trn1 trn2 uzp1 uzp2 zip1 zip2", "pp>p", "bits=8,16,32,64 form=predicate", "op", true},
    {0x70, "cmpne", "v>p", "", "op", true},
    {0x70, "ushllb ushllt", "v>v", "bits=16 bytes=0-1", "op", true},
    {0x70, "shrnb", "v>v", "bits=16 bytes=1-2", "op", true},
    {0x70, "rev", "v>v", "bits=8,16,32,64", "op", true},
    {0x70, "uunpkhi uunpklo", "v>v", "bits=8,16,32", "op", true},
    {0x70, "ushllb ushllt", "v>v", "bits=32 bytes=0-3", "op", true},
    {0x70, "shrnb", "v>v", "bits=32 bytes=1-4", "op", true},
    {0x70, "and", "v>v", "bits=32 keep=1-4,6-9,11-14", "op", true},
    {0x70, "and", "v>v", "bits=64 keep=1-4,6-8,12,14-16,24,28,30-32,48,56,60,62-64,96,112,120,124,126-129,131,135,"
     "143,159,191-193,195,199,207,223-225,227,231,239-241,243,247-249,251-254", "op", true},
    {0x70, "ushllb ushllt", "v>v", "bits=8 bytes=0", "op", true},
    {0x70, "shrnb", "v>v", "bits=8 bytes=1", "op", true},
    {0x70, "shrnt", "vv>v", "bits=16 bytes=1-2", "op", true},
    {0x70, "insr", "vv>v", "bits=8,16,32,64", "op", true},
    {0x70, "shrnt", "vv>v", "bits=32 bytes=1-4", "op", true},
    {0x70, "shrnt", "vv>v", "bits=8 bytes=1", "op", true},
    {0x20, "sel", "pp>p", "form=predicate mask=0-4294967295", "op", true},
    {0x20, "dup", "v>v", "bits=128 lane=0-1", "op", true},
    {0x20, "dup", "v>v", "bits=16 lane=0-15", "op", true},
    {0x20, "dup", "v>v", "bits=32 lane=0-7", "op", true},
    {0x20, "dup", "v>v", "bits=64 lane=0-3", "op", true},
    {0x20, "dup", "v>v", "bits=8 lane=0-31", "op", true},
    {0x20, "splice", "vv>v", "bits=16 lanes=1-8", "op", true},
    {0x20, "splice", "vv>v", "bits=32 lanes=1-7", "op", true},
    {0x20, "splice", "vv>v", "bits=64 lanes=1-3", "op", true},
    {0x20, "splice", "vv>v", "bits=8 lanes=1-8,16", "op", true},
    {0x20, "ext", "vv>v", "bytes=1-31", "op", true},
    {0x20, "sel", "vv>v", "mask=0-4294967295", "op", true},
    {0x20, "tbl", "v>v", "bits=16 indices=[16/0-255 tables=1", "tbl:1", true},
    {0x20, "tbl", "v>v", "bits=32 indices=[8/0-255 tables=1", "tbl:1", true},
    {0x20, "tbl", "v>v", "bits=64 indices=[4/0-255 tables=1", "tbl:1", true},
    {0x20, "tbl", "v>v", "bits=8 indices=[32/0-255 tables=1", "tbl:1", true},
    {0x20, "tbl", "vv>v", "bits=16 indices=[16/0-255 tables=2", "tbl:2", true},
    {0x20, "tbl", "vv>v", "bits=32 indices=[8/0-255 tables=2", "tbl:2", true},
    {0x20, "tbl", "vv>v", "bits=64 indices=[4/0-255 tables=2", "tbl:2", true},
    {0x20, "tbl", "vv>v", "bits=8 indices=[32/0-255 tables=2", "tbl:2", true},
    {0x20, "tbx", "vv>v", "bits=16 indices=[16/0-255 tables=1", "tbx:1", true},
    {0x20, "tbx", "vv>v", "bits=32 indices=[8/0-255 tables=1", "tbx:1", true},
    {0x20, "tbx", "vv>v", "bits=64 indices=[4/0-255 tables=1", "tbx:1", true},
    {0x20, "tbx", "vv>v", "bits=8 indices=[32/0-255 tables=1", "tbx:1", true},
    {0x40, "sel", "pp>p", "form=predicate mask=0-18446744073709551615", "op", true},
    {0x40, "dup", "v>v", "bits=128 lane=0-3", "op", true},
    {0x40, "dup", "v>v", "bits=16 lane=0-31", "op", true},
    {0x40, "dup", "v>v", "bits=32 lane=0-15", "op", true},
    {0x40, "dup", "v>v", "bits=64 lane=0-7", "op", true},
    {0x40, "dup", "v>v", "bits=8 lane=0-63", "op", true},
    {0x40, "splice", "vv>v", "bits=16 lanes=1-8,16", "op", true},
    {0x40, "splice", "vv>v", "bits=32 lanes=1-8", "op", true},
    {0x40, "splice", "vv>v", "bits=64 lanes=1-7", "op", true},
    {0x40, "splice", "vv>v", "bits=8 lanes=1-8,16,32", "op", true},
    {0x40, "ext", "vv>v", "bytes=1-63", "op", true},
    {0x40, "sel", "vv>v", "mask=0-18446744073709551615", "op", true},
    {0x40, "tbl", "v>v", "bits=16 indices=[32/0-255 tables=1", "tbl:1", true},
    {0x40, "tbl", "v>v", "bits=32 indices=[16/0-255 tables=1", "tbl:1", true},
    {0x40, "tbl", "v>v", "bits=64 indices=[8/0-255 tables=1", "tbl:1", true},
    {0x40, "tbl", "v>v", "bits=8 indices=[64/0-255 tables=1", "tbl:1", true},
    {0x40, "tbl", "vv>v", "bits=16 indices=[32/0-255 tables=2", "tbl:2", true},
    {0x40, "tbl", "vv>v", "bits=32 indices=[16/0-255 tables=2", "tbl:2", true},
    {0x40, "tbl", "vv>v", "bits=64 indices=[8/0-255 tables=2", "tbl:2", true},
    {0x40, "tbl", "vv>v", "bits=8 indices=[64/0-255 tables=2", "tbl:2", true},
    {0x40, "tbx", "vv>v", "bits=16 indices=[32/0-255 tables=1", "tbx:1", true},
    {0x40, "tbx", "vv>v", "bits=32 indices=[16/0-255 tables=1", "tbx:1", true},
    {0x40, "tbx", "vv>v", "bits=64 indices=[8/0-255 tables=1", "tbx:1", true},
    {0x40, "tbx", "vv>v", "bits=8 indices=[64/0-255 tables=1", "tbx:1", true},
  };
  return all;
}
// clang-format on

inline std::vector<std::string> split(const std::string &text, char separator = ' ') {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

inline bool has_word(const std::string &list, const std::string &word) {
  return (" " + list + " ").find(" " + word + " ") != std::string::npos;
}

inline unsigned number(const std::string &digits) {
  return static_cast<unsigned>(std::strtoul(digits.c_str(), nullptr, 10));
}

/// Expands "shift select:8,16 shuffle:0-2" to shift, select:8, select:16, shuffle:0, and so on.
inline std::set<std::string> names(const std::string &list) {
  std::set<std::string> all;
  for (const std::string &word : split(list)) {
    const std::size_t colon = word.find(':');
    if (colon == std::string::npos) {
      all.insert(word);
      continue;
    }
    const std::string family = word.substr(0, colon + 1);
    for (const std::string &variant : split(word.substr(colon + 1), ',')) {
      const std::size_t dash = variant.find('-');
      if (dash == std::string::npos)
        all.insert(family + variant);
      else
        for (unsigned n = number(variant); n <= number(variant.substr(dash + 1)); ++n)
          all.insert(family + std::to_string(n));
    }
  }
  return all;
}

using Fields = std::map<std::string, std::string>;

/// The names that `without` leaves a step of this form out by.
inline std::set<std::string> needs(const Form &form, const Step &step) {
  std::set<std::string> all;
  for (const std::string &name : split(form.needs)) {
    const std::size_t variant = name.find(':') + 1;
    const auto field = step.fields.find(name.substr(variant));
    if (name == "op")
      all.insert(step.op);
    else
      all.insert(field == step.fields.end() ? name : name.substr(0, variant) + field->second);
  }
  return all;
}

inline bool covers(const std::string &name, const std::string &variant) {
  return name == variant || name == variant.substr(0, variant.find(':'));
}

template <class T> T or_default(const T &given, const T &fallback) {
  return given == T() ? fallback : given;
}

/// Writes a request's key text a part at a time. Each part returns false once it has refused.
class KeyWriter {
public:
  explicit KeyWriter(const Request &asked) : request(asked) {}

  Problem write() && {
    if (add_target() && add_carriers() && add_results() && add_objective() && add_left_out()) {
      add_limit("max_vector_registers", request.max_vector_registers);
      add_limit("max_scalar_registers", request.max_scalar_registers);
      problem.key = sha256(problem.key_text);
    }
    return std::move(problem);
  }

private:
  bool refuse(std::string why) {
    problem.error = std::move(why);
    return false;
  }

  bool add_line(const std::string &line) {
    problem.key_text += line + "\n";
    return true;
  }

  bool add_target() {
    std::string fault = "target: unknown name " + request.target;
    bool has_cpu = false;
    for (const Target &known : targets()) {
      if (request.target != known.name) continue;
      if (!has_cpu)
        fault = "cpu: " + request.target + " needs one of its own, not '" + request.cpu + "'";
      if (request.cpu == "none" ||
          !has_word(known.cpus, or_default<std::string>(request.cpu, "none")))
        continue;
      has_cpu = true;
      fault = "vector_bits: " + request.target + " has no length " +
              std::to_string(request.vector_bits);
      if (request.vector_bits ? request.vector_bits == known.vector_bits : known.is_usual_length)
        target = &known;
    }
    if (!target) return refuse(fault);
    problem.target = request.target;
    problem.machine = static_cast<std::size_t>(target - targets().data());
    problem.register_bytes = register_bytes = target->vector_bits / 8;
    add_line("lanewright-problem 1");
    add_line("target " + request.target + " " + std::to_string(target->vector_bits));
    return request.cpu.empty() || add_line("cpu " + request.cpu);
  }

  bool add_carriers() {
    const unsigned index = target->index_bytes;
    const std::map<std::string, unsigned> widths = {
        {"i1", 1},    {"i8", 1},        {"f8E4M3", 1},     {"f8E5M2", 1},    {"i16", 2},
        {"f16", 2},   {"bf16", 2},      {"i32", 4},        {"f32", 4},       {"i64", 8},
        {"f64", 8},   {"index", index}, {"offset", index}, {"u8", 1},        {"u16", 2},
        {"u32", 4},   {"u64", 8},       {"cint16", 4},     {"cbfloat16", 4}, {"cint32", 8},
        {"cfloat", 8}};
    if (has_word("i4 u4", request.element))
      return refuse("element: give pairs of i4 lanes as i8 lanes");
    const auto width = widths.find(request.element);
    if (width == widths.end()) return refuse("element: unknown type " + request.element);
    lane_bytes = width->second;
    const std::string usual = request.element == "i1" ? "predicate" : "vector";
    const std::string from = or_default(request.carrier, usual);
    const std::string to = or_default(request.result_carrier, from);
    for (const std::string &carrier : {from, to}) {
      const bool fits = carrier == usual || (carrier == "accumulator" && lane_bytes >= 4);
      if (!fits || !names(target->carriers).count(carrier))
        return refuse("carrier: " + carrier + " cannot hold " + request.element);
    }
    problem.carrier = from;
    problem.result_carrier = to;
    return add_line("carriers " + from + " " + to);
  }

  bool add_results() {
    if (request.results.empty()) return refuse("results: give at least one mask");
    if (request.results.size() > 1 && !request.source_lanes)
      return refuse("source_lanes: is required with several results");
    const std::uint64_t lanes =
        or_default<std::uint64_t>(request.source_lanes, request.results[0].size());
    const std::uint64_t all_lanes = lanes * or_default(request.sources, 1U);
    if (all_lanes > max_lanes) return refuse("source_lanes: the sources have too many lanes");
    source_lanes = static_cast<unsigned>(lanes);
    for (const Mask &mask : request.results) {
      if (mask.empty()) return refuse("mask: is empty");
      for (const int lane : mask) {
        if (lane < zero_lane || lane >= static_cast<int>(all_lanes))
          return refuse("mask: index " + std::to_string(lane) + " is out of range");
        add_lane(lane);
        if (result_bytes > max_registers * register_bytes ||
            problem.source_map.size() > max_registers)
          return refuse("mask: a row reads and fills at most 8 registers");
      }
      while (result_bytes % register_bytes != 0) add_byte("u");
    }
    if (problem.source_map.empty()) problem.source_map.push_back({0, 0});
    problem.result_registers = static_cast<unsigned>(result_bytes / register_bytes);
    problem.registers_per_source = (source_lanes * lane_bytes - 1) / register_bytes + 1;
    return true;
  }

  void add_lane(int lane) {
    if (lane < 0) {
      for (unsigned byte = 0; byte < lane_bytes; ++byte) add_byte(lane == zero_lane ? "z" : "u");
      return;
    }
    const unsigned index = static_cast<unsigned>(lane), offset = index % source_lanes * lane_bytes;
    const std::size_t number = number_of({index / source_lanes, offset / register_bytes});
    for (unsigned byte = 0; byte < lane_bytes; ++byte)
      add_byte(std::to_string(number * register_bytes + offset % register_bytes + byte));
  }

  /// Canonical sources are numbered by first use.
  std::size_t number_of(SourceRegister used) {
    std::vector<SourceRegister> &map = problem.source_map;
    if (!std::count(map.begin(), map.end(), used)) map.push_back(used);
    return static_cast<std::size_t>(std::find(map.begin(), map.end(), used) - map.begin());
  }

  void add_byte(const std::string &word) {
    problem.key_text += (result_bytes % register_bytes == 0 ? "result " : " ") + word;
    if (++result_bytes % register_bytes == 0) problem.key_text += '\n';
  }

  bool add_objective() {
    const auto objective =
        or_default<std::string>(request.objective, request.cpu.empty() ? "ops" : "throughput");
    if (objective == "ops") return true;
    if (has_word("inline_cycles bytes throughput", objective))
      return add_line("objective " + objective);
    return refuse("objective: unknown name " + objective);
  }

  bool add_left_out() {
    const auto profile = target->profiles.find(or_default<std::string>(request.profile, "v1"));
    if (profile == target->profiles.end())
      return refuse("profile: unknown name " + request.profile);
    std::set<std::string> lacking = names(profile->second);
    for (const std::string &name : request.without) {
      if (!is_instruction(name)) return refuse("without: unknown instruction " + name);
      lacking.insert(name);
    }
    if (lacking.empty() && target->further.empty()) return true;
    for (const std::string &variant : names(target->instructions))
      if (std::any_of(lacking.begin(), lacking.end(),
                      [&](auto &name) { return covers(name, variant); }))
        problem.left_out.insert(variant);
    const std::set<std::string> further = names(target->further);
    const bool is_v2 =
        request.profile == "v2" && !std::includes(problem.left_out.begin(), problem.left_out.end(),
                                                  further.begin(), further.end());
    if (is_v2) add_line("profile v2");
    for (const std::string &variant : problem.left_out)
      if (is_v2 || !further.count(variant)) add_line("without " + variant);
    if (!is_v2) problem.left_out.insert(further.begin(), further.end());
    return true;
  }

  /// A name from any target of the family is allowed, so that one list serves them all.
  bool is_instruction(const std::string &name) const {
    for (const Target &known : targets())
      if (known.family == target->family)
        for (const std::string &variant : names(known.instructions))
          if (covers(name, variant)) return true;
    return false;
  }

  void add_limit(const std::string &name, std::optional<unsigned> limit) {
    if (limit) add_line(name + " " + std::to_string(*limit));
  }

  const Request &request;
  const Target *target = nullptr;
  unsigned register_bytes = 0, lane_bytes = 0, source_lanes = 0;
  std::size_t result_bytes = 0;
  Problem problem;
};

inline std::string source_name(std::size_t source) { return "src" + std::to_string(source); }

/// Checks that a row's program is well formed: that it uses only the request's instructions, with
/// constants in range, on values that exist and are in the right registers.
class ProgramChecker {
public:
  explicit ProgramChecker(const Problem &asked) : problem(asked) {
    for (std::size_t source = 0; source < problem.source_map.size(); ++source)
      values[source_name(source)] = problem.carrier.substr(0, 1);
  }

  /// The first fault, or an empty string.
  std::string check(const Program &program) {
    for (std::size_t index = 0; index < program.steps.size(); ++index) {
      const std::string fault = add(program.steps[index]);
      if (!fault.empty()) return "steps[" + std::to_string(index) + "]: " + fault;
    }
    const auto result = values.find(program.result);
    if (result == values.end()) return "result: it is not defined";
    if (result->second != std::string(problem.result_registers, problem.result_carrier[0]))
      return "result: it does not have the registers asked for";
    return "";
  }

  /// The instructions so far, and whether all of them are confirmed on hardware.
  unsigned ops = 0;
  bool confirmed = true;

private:
  std::string add(const Step &step) {
    // Names that start with `s` are those of the caller's sources and their slices.
    if (step.id.empty() || step.id[0] == 's' || values.count(step.id)) return "its id is taken";
    std::string operands;
    for (const std::string &arg : step.args) {
      const auto value = values.find(arg);
      if (value == values.end()) return arg + " is not defined";
      if (value->second.size() != 1) return arg + " is not a single register";
      operands += value->second;
    }
    if (step.op == "concat" && step.fields.empty() && !operands.empty()) {
      if (operands.find_first_not_of(operands[0]) != std::string::npos) return "it mixes carriers";
      values[step.id] = operands;
      return "";
    }
    for (const Form &form : forms()) {
      const std::string result = matches(form, step) ? result_of(form, operands) : "";
      if (result.empty()) continue;
      for (const std::string &name : needs(form, step))
        if (problem.left_out.count(name)) return "the request leaves out " + name;
      values[step.id] = result;
      confirmed = confirmed && form.confirmed;
      ++ops;
      return "";
    }
    return problem.target + " has no " + step.op + " with these operands and constants";
  }

  bool matches(const Form &form, const Step &step) const {
    if (!(form.targets >> problem.machine & 1) || !has_word(form.ops, step.op)) return false;
    Fields unknown = step.fields;
    for (const std::string &field : split(form.fields)) {
      const std::vector<std::string> sides = split(field, '='), choices = split(sides[1], ',');
      const auto fits = [&](const std::string &choice) { return allows(choice, step, sides[0]); };
      if (std::none_of(choices.begin(), choices.end(), fits)) return false;
      unknown.erase(sides[0]);
    }
    return unknown.empty();
  }

  static std::string result_of(const Form &form, const std::string &operands) {
    for (const std::string &signature : split(form.signatures))
      if (signature.substr(0, signature.size() - 1) == operands + ">") return {signature.back()};
    return "";
  }

  static bool within(const std::string &range, std::uint64_t value) {
    const std::vector<std::string> ends = split(range, '-');
    return std::stoull(ends.front()) <= value && value <= std::stoull(ends.back());
  }

  static bool allows(const std::string &choice, const Step &step, const std::string &field) {
    const auto found = step.fields.find(field);
    if (found == step.fields.end()) return false;
    const std::string &json = found->second;
    const std::vector<std::uint64_t> numbers = step.numbers(field);
    if (choice[0] == '[') {
      const std::vector<std::string> parts = split(choice.substr(1), '/');
      std::string table;
      for (const std::uint64_t entry : numbers) {
        if (std::none_of(parts.begin() + 1, parts.end(),
                         [&](auto &range) { return within(range, entry); }))
          return false;
        table += (table.empty() ? "[" : ",") + std::to_string(entry);
      }
      return json == table + "]" && numbers.size() == number(parts[0]);
    }
    if (choice[0] == '-') return json == choice;
    if (choice[0] > '9') return json == (choice == "true" ? choice : '"' + choice + '"');
    if (numbers.size() != 1) return false;
    std::ostringstream written;
    written.imbue(std::locale::classic());
    if (field == "mask")
      written << "\"0x" << std::hex << numbers[0] << '"';
    else
      written << numbers[0];
    return json == written.str() && within(choice, numbers[0]);
  }

  const Problem &problem;
  /// The initial of the carrier of each of a value's registers.
  std::map<std::string, std::string> values;
};

inline std::string quoted(const std::string &text) {
  std::string json = "\"";
  for (const char letter : text) {
    const unsigned code = static_cast<unsigned char>(letter);
    if (code >= 0x20 && letter != '"' && letter != '\\')
      json += letter;
    else
      json += "\\u00" + std::to_string(code / 16) + "0123456789abcdef"[code % 16];
  }
  return json + "\"";
}

template <class Items, class Print> std::string json_list(const Items &items, Print print) {
  std::string json = "[";
  for (const auto &item : items) json += (json.size() > 1 ? "," : "") + print(item);
  return json + "]";
}

} // namespace detail

/// Checks a request, and works out its key and its source map. It needs no database.
inline Problem canonicalize(const Request &request) { return detail::KeyWriter(request).write(); }

/// Rewrites a row's program, in which each source is one register, over the caller's sources.
inline Program in_callers_terms(Program program, const Problem &problem) {
  std::map<SourceRegister, Step> slices;
  const auto rename = [&](std::string &value) {
    for (std::size_t number = 0; number < problem.source_map.size(); ++number) {
      if (value != detail::source_name(number)) continue;
      const SourceRegister used = problem.source_map[number];
      const std::string source = detail::source_name(used.source);
      const std::string index = std::to_string(used.index);
      const bool whole = problem.registers_per_source == 1;
      value = whole ? source : "s" + std::to_string(used.source) + "_" + index;
      if (!whole) slices[used] = {value, "slice", {source}, {{"register", index}}};
      return;
    }
  };
  for (Step &step : program.steps) std::for_each(step.args.begin(), step.args.end(), rename);
  rename(program.result);
  for (auto slice = slices.rbegin(); slice != slices.rend(); ++slice)
    program.steps.insert(program.steps.begin(), slice->second);
  return program;
}

/// The program as `lanewright verify` and `POST /v1/verify` take it.
inline std::string to_json(const Program &program) {
  using detail::quoted;
  const auto print = [](const Step &step) {
    std::string json = "{\"id\":" + quoted(step.id) + ",\"op\":" + quoted(step.op);
    for (const auto &[name, value] : step.fields) json += "," + quoted(name) + ":" + value;
    return json + ",\"args\":" + detail::json_list(step.args, quoted) + "}";
  };
  return "{\"steps\":" + detail::json_list(program.steps, print) +
         ",\"result\":" + quoted(program.result) + "}";
}

/// The request on one line, as the service and `lanewright warm` take it.
inline std::string to_json(const Request &request) {
  std::string json = "{\"target\":" + detail::quoted(request.target);
  const auto add = [&](const std::string &name, const std::string &value) {
    json += ",\"" + name + "\":" + value;
  };
  const auto add_text = [&](const char *name, const std::string &value) {
    if (!value.empty()) add(name, detail::quoted(value));
  };
  const auto add_count = [&](const char *name, unsigned value) {
    if (value) add(name, std::to_string(value));
  };
  const auto lanes = [](const Mask &mask) {
    return detail::json_list(mask, [](int lane) { return std::to_string(lane); });
  };
  add_count("vector_bits", request.vector_bits);
  add_text("cpu", request.cpu);
  add_text("element", request.element);
  if (request.results.size() == 1)
    add("mask", lanes(request.results[0]));
  else
    add("results", detail::json_list(request.results, lanes));
  add_count("source_lanes", request.source_lanes);
  add_count("sources", request.sources);
  add_text("carrier", request.carrier);
  add_text("result_carrier", request.result_carrier);
  add_text("profile", request.profile);
  add_text("objective", request.objective);
  if (!request.without.empty()) add("without", detail::json_list(request.without, detail::quoted));
  if (const auto limit = request.max_vector_registers)
    add("max_vector_registers", std::to_string(*limit));
  if (const auto limit = request.max_scalar_registers)
    add("max_scalar_registers", std::to_string(*limit));
  return json + "}";
}

/// A cache file, opened read-only. Use one for each thread.
class Cache {
public:
  explicit Cache(const std::string &path) {
    sqlite3 *opened = nullptr;
    const int code = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    database.reset(opened);
    if (code != SQLITE_OK)
      fault = sqlite3_errstr(code);
    else
      check_format();
    if (!fault.empty()) open_error = path + ": " + fault;
  }

  /// Why the file cannot be used, or an empty string if it can.
  const std::string &error() const { return open_error; }

  Lookup lookup(const Request &request) {
    const Problem problem = canonicalize(request);
    if (!problem.error.empty()) return failed(problem, Outcome::invalid_request, problem.error);
    if (!open_error.empty()) return failed(problem, Outcome::database_error, open_error);
    fault.clear();
    const std::vector<Row> rows =
        select("SELECT key, request, program, proof, cost, ops, unconfirmed, program_check,"
               " lower_bound, model_version, bound_check FROM sequences WHERE key = ?",
               problem.key);
    Lookup found = rows.empty() ? failed(problem, Outcome::miss, "") : read_row(rows[0], problem);
    return fault.empty() ? found : failed(problem, Outcome::database_error, fault);
  }

private:
  using Row = std::map<std::string, std::string>;

  static Lookup failed(const Problem &problem, Outcome outcome, const std::string &error) {
    return {outcome, error, problem.key, {}};
  }

  static bool passes(const Row &row, const char *check,
                     std::initializer_list<const char *> columns) {
    std::string text;
    for (const char *column : columns) text += row.at(column) + "\n";
    return detail::sha256(text).substr(0, 16) == row.at(check);
  }

  void check_format() {
    sqlite3_busy_timeout(database.get(), 5000);
    const std::vector<Row> rows =
        select("SELECT * FROM pragma_application_id, pragma_user_version");
    if (rows.empty()) return;
    if (rows[0].at("application_id") != std::to_string(detail::application_id))
      fault = "not a lanewright cache";
    else if (rows[0].at("user_version") != std::to_string(detail::format_version))
      fault = "this header cannot read cache format " + rows[0].at("user_version");
  }

  Lookup read_row(const Row &row, const Problem &problem) {
    if (!passes(row, "program_check",
                {"key", "request", "program", "proof", "cost", "ops", "unconfirmed"}))
      return failed(problem, Outcome::damaged_row, "row " + problem.key + " fails its check");
    const std::optional<Program> program = read_program(row.at("program"));
    detail::ProgramChecker checker(problem);
    std::string flaw = program ? checker.check(*program) : "it is not a program";
    if (flaw.empty() && row.at("ops") != std::to_string(checker.ops))
      flaw = "ops: it is miscounted";
    if (!program || !flaw.empty())
      return failed(problem, Outcome::damaged_row,
                    "row " + problem.key + " is ill-formed: " + flaw);
    // An earlier release flagged more, and much of that has since been confirmed.
    if (row.at("unconfirmed") != "0" && !checker.confirmed)
      return failed(problem, Outcome::miss, "");
    Lookup found = {Outcome::hit, "", problem.key, in_callers_terms(*program, problem)};
    found.ops = checker.ops;
    found.optimal = row.at("cost") == "0" || has_tight_bound(row, problem);
    return found;
  }

  static bool has_tight_bound(const Row &row, const Problem &problem) {
    return row.at("lower_bound") == row.at("cost") &&
           row.at("model_version") ==
               std::to_string(detail::targets()[problem.machine].model_version) &&
           passes(row, "bound_check", {"key", "lower_bound", "model_version"});
  }

  /// Nothing unless the text is JSON that is laid out as a program is.
  std::optional<Program> read_program(const std::string &json) {
    if (select("SELECT 1 WHERE json_valid(?)", json).empty()) return std::nullopt;
    const char *result = R"(SELECT ?1 ->> 'result' AS result
        WHERE json_type(?1, '$.result') = 'text' AND json_type(?1, '$.steps') = 'array'
        AND (SELECT count(*) FROM json_each(?1)) = 2
        AND NOT EXISTS (SELECT 1 FROM json_each(?1, '$.steps') WHERE type <> 'object'))";
    std::vector<Row> results = select(result, json);
    if (results.empty()) return std::nullopt;
    Program program = {{}, results[0]["result"]};
    for (Row &row : select("SELECT value FROM json_each(?, '$.steps')", json)) {
      std::optional<Step> step = read_step(row["value"]);
      if (!step) return std::nullopt;
      program.steps.push_back(std::move(*step));
    }
    return program;
  }

  std::optional<Step> read_step(const std::string &json) {
    Step step;
    std::set<std::string> keys;
    for (Row &field : select("SELECT key, value, type, json_quote(value) AS text"
                             " FROM json_each(?)",
                             json)) {
      const std::string &key = field["key"], &type = field["type"];
      const bool is_name = key == "id" || key == "op";
      if (!keys.insert(key).second || type == "false" || (is_name && type != "text") ||
          (key == "args" && type != "array"))
        return std::nullopt;
      if (is_name)
        (key == "id" ? step.id : step.op) = field["value"];
      else if (key != "args")
        step.fields[key] = type == "true" ? type : type == "array" ? field["value"] : field["text"];
    }
    for (Row &arg : select("SELECT value, type FROM json_each(?, '$.args')", json)) {
      if (arg["type"] != "text") return std::nullopt;
      step.args.push_back(arg["value"]);
    }
    return step;
  }

  /// Every row of a query, as text. A failure sets `fault`.
  std::vector<Row> select(const char *sql, const std::string &parameter = "") {
    std::vector<Row> rows;
    sqlite3_stmt *statement = nullptr;
    int code = sqlite3_prepare_v2(database.get(), sql, -1, &statement, nullptr);
    if (code == SQLITE_OK) {
      if (!parameter.empty()) sqlite3_bind_text(statement, 1, parameter.c_str(), -1, nullptr);
      while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        Row &row = rows.emplace_back();
        for (int column = 0; column < sqlite3_column_count(statement); ++column) {
          const auto *text = reinterpret_cast<const char *>(sqlite3_column_text(statement, column));
          row[sqlite3_column_name(statement, column)] = text ? text : "";
        }
      }
    }
    if (code != SQLITE_DONE) fault = sqlite3_errmsg(database.get());
    sqlite3_finalize(statement);
    return rows;
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3 *)> database{nullptr, sqlite3_close};
  std::string open_error, fault;
};

} // namespace lanewright

#endif
