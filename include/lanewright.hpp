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
};

struct Step {
  std::string id, op;
  std::vector<std::string> args;
  /// The constant operands, such as `mode` or `mask`, each as JSON text.
  std::map<std::string, std::string> fields;

  /// The numbers in a field: one for a number or a select mask, each entry for a table.
  std::vector<std::uint64_t> numbers(const std::string &field) const {
    std::vector<std::uint64_t> values;
    const auto found = fields.find(field);
    if (found == fields.end()) return values;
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

/// What the key needs to know of a target. Lists are written as `names` reads them.
struct Target {
  std::string name;
  /// A row's bound holds only for this version.
  unsigned model_version;
  /// A request must choose one if there are several.
  std::vector<unsigned> vector_bits;
  unsigned index_bytes;
  std::string carriers;
  /// What each profile leaves out.
  std::map<std::string, std::string> profiles;
};

inline const std::vector<Target> &targets() {
  static const std::string aie_carriers = "vector predicate accumulator";
  static const std::string loom = "broadcast_shuffle shift_align is_zero shuffle:accumulator";
  static const std::vector<Target> all = {
      {"aie2p",
       2,
       {512},
       4,
       aie_carriers,
       {{"v1", ""}, {"loom", loom}, {"confirmed", "less_than shuffle:40-43,46,47"}}},
      {"aie2",
       2,
       {512},
       4,
       aie_carriers,
       {{"v1", ""}, {"loom", loom}, {"confirmed", "less_than shift_align"}}},
      {"neon", 2, {128}, 8, "vector", {{"v1", ""}, {"confirmed", ""}}},
      {"sve", 2, {128, 256, 512}, 8, "vector predicate", {{"v1", ""}, {"confirmed", ""}}},
  };
  return all;
}

/// One form of some instructions. Each text is a list of words.
struct Form {
  /// Names, each with `:BITS` if it has the form at one vector length only.
  const char *targets;
  const char *ops;
  /// The carriers of the operands and of the result, by their initials. `t` is `tables` vectors.
  const char *signatures;
  /// Each field and its values: numbers, ranges, words, `none` for no such field, or `[LENGTH]`
  /// for a table of bytes. `ProgramChecker::limit` defines the named numbers.
  const char *fields;
  /// The names that `without` leaves it out by, if not the op's own. A field's name after the colon
  /// stands for its value.
  const char *needs = "";
  /// False if a program can rely on it in a way that is unconfirmed on hardware.
  bool confirmed = true;
};

/// All that the header knows of instructions.
inline const std::vector<Form> &forms() {
  // clang-format off
  static const std::vector<Form> all = {
      {"aie2p", "shuffle", "v>v vv>v", "mode=0-55 into=none,vector", "shuffle:mode"},
      {"aie2p", "shuffle", "v>a vv>a", "mode=0-55 into=accumulator",
       "shuffle:mode shuffle:accumulator"},
      {"aie2", "shuffle", "v>v vv>v", "mode=0-47 into=none,vector", "shuffle:mode"},
      {"aie2", "shuffle", "v>a vv>a", "mode=0-47 into=accumulator",
       "shuffle:mode shuffle:accumulator"},
      {"aie2p aie2", "shift", "vv>v", "bytes=1-63"},
      {"aie2", "shift_align", "vv>v", "step=3 bytes=32-63"},
      {"aie2", "shift_align", "vv>v", "step=3 bytes=16-31", "", false},
      {"aie2p aie2", "select", "vv>v", "bits=8,16,32 mask=0-all_lanes", "select:bits"},
      {"aie2p aie2", "broadcast", "v>v", "bits=8,16,32,64 lane=0-last_lane", "broadcast:bits"},
      {"aie2p", "broadcast", "v>v", "bits=128 lane=0-last_lane", "broadcast:bits"},
      {"aie2p", "broadcast_shuffle", "v>v", "bits=16,32,64,128 lane=0-last_lane mode=0-55",
       "broadcast_shuffle:bits broadcast:bits shuffle:mode"},
      {"aie2p aie2", "splat", ">v", "bits=8,16,32 value=0-all_bits", "splat:bits"},
      {"aie2p aie2", "select_by", "vvp>v", ""},
      {"aie2p aie2", "less_than", "vv>p", "", "", false},
      {"aie2p aie2", "is_zero", "v>p", ""},
      {"aie2p aie2", "to_vector", "a>v", ""},
      {"aie2p aie2", "to_accumulator", "v>a", ""},
      {"neon sve", "zip1 zip2 uzp1 uzp2 trn1 trn2", "vv>v", "bits=8,16,32,64 form=none,full"},
      {"neon", "zip1 zip2 uzp1 uzp2 trn1 trn2", "vv>v", "bits=8,16,32 form=half"},
      {"sve", "zip1 zip2 uzp1 uzp2 trn1 trn2", "pp>p", "bits=8,16,32,64 form=predicate"},
      {"neon sve", "ext", "vv>v", "bytes=1-last_lane form=none,full"},
      {"neon", "ext", "vv>v", "bytes=1-7 form=half"},
      {"neon sve", "rev", "v>v", "bits=8 within=16 form=none,full"},
      {"neon", "rev", "v>v", "bits=8 within=16 form=half"},
      {"neon sve", "rev", "v>v", "bits=8,16 within=32 form=none,full"},
      {"neon", "rev", "v>v", "bits=8,16 within=32 form=half"},
      {"neon sve", "rev", "v>v", "bits=8,16,32 within=64 form=none,full"},
      {"neon", "rev", "v>v", "bits=8,16,32 within=64 form=half"},
      {"sve", "rev", "v>v", "bits=8,16,32,64 form=none,full"},
      {"sve", "rev", "p>p", "bits=8,16,32,64 form=predicate"},
      {"neon sve", "dup", "v>v", "bits=8,16,32,64 lane=0-last_lane form=none,full"},
      {"neon", "dup", "v>v", "bits=8,16,32 lane=0-last_lane form=half"},
      {"sve:256 sve:512", "dup", "v>v", "bits=128 lane=0-last_lane form=none,full"},
      {"neon", "dup_scalar ins_zero", "v>v", "bits=8,16,32,64 lane=0-last_lane"},
      {"neon", "ins", "vv>v", "bits=8,16,32,64 to=0-last_lane from=0-last_lane"},
      {"sve", "insr", "vv>v", "bits=8,16,32,64"},
      {"sve", "splice", "vv>v", "bits=8,16,32,64 lanes=1-8,16,32 lanes=1-last_lane"},
      {"neon", "tbl", "t>v", "tables=1-4 bits=8 indices=[lanes] form=none,full", "tbl:tables"},
      {"neon", "tbl", "t>v", "tables=1-4 bits=8 indices=[8] form=half", "tbl:tables"},
      {"neon", "tbx", "vt>v", "tables=1-4 bits=8 indices=[lanes] form=none,full", "tbx:tables"},
      {"neon", "tbx", "vt>v", "tables=1-4 bits=8 indices=[8] form=half", "tbx:tables"},
      {"sve", "tbl", "t>v",
       "tables=1-2 bits=8,16,32,64 indices=[lanes],[scalable] form=none,full", "tbl:tables"},
      {"sve", "tbx", "vt>v",
       "tables=1 bits=8,16,32,64 indices=[lanes],[scalable] form=none,full", "tbx:tables"},
      {"neon", "bsl", "vv>v", "mask=0-all_lanes form=none,full"},
      {"neon", "bsl", "vv>v", "mask=0-255 form=half"},
      {"sve", "sel", "vv>v", "mask=0-all_lanes form=none,full"},
      {"sve", "sel", "pp>p", "mask=0-all_lanes form=predicate"},
      {"neon", "and", "v>v", "bits=16 keep=1,2 form=none,full,half"},
      {"neon", "and", "v>v", "bits=32 keep=7,11,13,14 form=none,full,half"},
      {"sve", "and", "v>v", "bits=16 keep=1,2 form=none,full"},
      {"sve", "and", "v>v", "bits=32 keep=1,2,3,4,6,7,8,9,11,12,13,14 form=none,full"},
      {"sve", "and", "v>v",
       "bits=64 keep=1,2,3,4,6,7,8,12,14,15,16,24,28,30,31,32,48,56,60,62,63,64,96,112,120,124"
       ",126,127,128,129,131,135,143,159,191,192,193,195,199,207,223,224,225,227,231,239,240,2"
       "41,243,247,248,249,251,252,253,254 form=none,full"},
      {"neon sve", "shl ushr", "v>v", "bits=16,32,64 bytes=1-last_byte form=none,full"},
      {"neon", "shl ushr", "v>v", "bits=16,32,64 bytes=1-last_byte form=half"},
      {"neon sve", "sli sri", "vv>v", "bits=16,32,64 bytes=1-last_byte form=none,full"},
      {"neon", "sli sri", "vv>v", "bits=16,32,64 bytes=1-last_byte form=half"},
      {"neon", "ushll ushll2 shrn", "v>v", "bits=8,16,32 bytes=0-lane_bytes"},
      {"neon", "shrn2", "vv>v", "bits=8,16,32 bytes=0-lane_bytes"},
      {"sve", "ushllb ushllt", "v>v", "bits=8,16,32 bytes=0-last_byte"},
      {"sve", "shrnb", "v>v", "bits=8,16,32 bytes=1-lane_bytes"},
      {"sve", "shrnt", "vv>v", "bits=8,16,32 bytes=1-lane_bytes"},
      {"sve", "uunpklo uunpkhi", "v>v", "bits=8,16,32 form=none,full"},
      {"sve", "uunpklo uunpkhi", "p>p", "bits=8 form=predicate"},
      {"neon sve", "zero", ">v", "form=none,full"},
      {"sve", "zero", ">p", "form=predicate"},
      {"sve", "cpy", "p>v", ""},
      {"sve", "cmpne", "v>p", ""},
  };
  // clang-format on
  return all;
}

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

/// What an op in this form needs, when its fields have those values or lists of values.
inline std::set<std::string> needs(const Form &form, const std::string &op, const Fields &fields) {
  std::string list = *form.needs ? "" : op;
  for (const std::string &name : split(form.needs)) {
    const std::size_t variant = name.find(':') + 1;
    const auto field = fields.find(name.substr(variant));
    list += field == fields.end() ? name + " " : name.substr(0, variant) + field->second + " ";
  }
  return names(list);
}

/// Every variant of a target's instructions, under the names that `without` takes.
inline std::set<std::string> variants(const Target &target) {
  std::set<std::string> all;
  for (const Form &form : forms()) {
    if (!has_word(form.targets, target.name)) continue;
    Fields values;
    for (const std::string &field : split(form.fields))
      values[split(field, '=')[0]] = split(field, '=')[1];
    for (const std::string &op : split(form.ops)) all.merge(needs(form, op, values));
  }
  return all;
}

/// The variants of every target, by its name.
inline const std::map<std::string, std::set<std::string>> &catalogues() {
  static const auto all = [] {
    std::map<std::string, std::set<std::string>> each;
    for (const Target &target : targets()) each[target.name] = variants(target);
    return each;
  }();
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
    for (const Target &known : targets())
      if (request.target == known.name) target = &known;
    if (!target) return refuse("target: unknown name " + request.target);
    const std::vector<unsigned> &lengths = target->vector_bits;
    const unsigned bits = or_default(request.vector_bits, lengths.size() == 1 ? lengths[0] : 0);
    if (!std::count(lengths.begin(), lengths.end(), bits))
      return refuse("vector_bits: " + request.target + " has no length " + std::to_string(bits));
    problem.target = request.target;
    problem.register_bytes = register_bytes = bits / 8;
    add_line("lanewright-problem 1");
    return add_line("target " + request.target + " " + std::to_string(bits));
  }

  bool add_carriers() {
    const unsigned index = target->index_bytes;
    const std::map<std::string, unsigned> widths = {
        {"i1", 1},  {"i8", 1},        {"f8E4M3", 1},    {"f8E5M2", 1}, {"i16", 2},
        {"f16", 2}, {"bf16", 2},      {"i32", 4},       {"f32", 4},    {"i64", 8},
        {"f64", 8}, {"index", index}, {"offset", index}};
    if (request.element == "i4") return refuse("element: give pairs of i4 lanes as i8 lanes");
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
    const std::string &objective = request.objective;
    if (objective.empty() || objective == "ops") return true;
    if (objective == "inline_cycles" || objective == "bytes")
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
    if (lacking.empty()) return true;
    for (const std::string &variant : catalogues().at(target->name))
      if (std::any_of(lacking.begin(), lacking.end(),
                      [&](auto &name) { return covers(name, variant); }))
        problem.left_out.insert(variant);
    for (const std::string &variant : problem.left_out) add_line("without " + variant);
    return true;
  }

  /// Another target's name is allowed, so that one list serves several.
  static bool is_instruction(const std::string &name) {
    for (const Target &known : targets())
      for (const std::string &variant : catalogues().at(known.name))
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
      const std::string result = matches(form, step) ? result_of(form, step, operands) : "";
      if (result.empty()) continue;
      for (const std::string &name : needs(form, step.op, step.fields))
        if (problem.left_out.count(name)) return "the request leaves out " + name;
      values[step.id] = result;
      confirmed = confirmed && form.confirmed;
      ++ops;
      return "";
    }
    return problem.target + " has no " + step.op + " with these operands and constants";
  }

  bool matches(const Form &form, const Step &step) const {
    if (!has_word(form.ops, step.op)) return false;
    const std::string at_length = problem.target + ":" + std::to_string(8 * problem.register_bytes);
    if (!has_word(form.targets, problem.target) && !has_word(form.targets, at_length)) return false;
    Fields unknown = step.fields;
    for (const std::string &field : split(form.fields)) {
      const std::vector<std::string> sides = split(field, '='), choices = split(sides[1], ',');
      const auto fits = [&](const std::string &choice) { return allows(choice, step, sides[0]); };
      if (std::none_of(choices.begin(), choices.end(), fits)) return false;
      unknown.erase(sides[0]);
    }
    return unknown.empty();
  }

  static std::string result_of(const Form &form, const Step &step, const std::string &operands) {
    for (std::string signature : split(form.signatures)) {
      if (const std::size_t at = signature.find('t'); at != std::string::npos)
        signature.replace(at, 1, step.number("tables").value_or(0), 'v');
      if (signature.substr(0, signature.size() - 1) == operands + ">") return {signature.back()};
    }
    return "";
  }

  bool allows(const std::string &choice, const Step &step, const std::string &field) const {
    const auto found = step.fields.find(field);
    if (found == step.fields.end()) return choice == "none";
    const std::string &json = found->second;
    const std::vector<std::uint64_t> numbers = step.numbers(field);
    if (choice[0] == '[') {
      std::string table;
      for (const std::uint64_t entry : numbers)
        table += (table.empty() ? "[" : ",") + std::to_string(entry % 256);
      const std::string length = choice.substr(1, choice.size() - 2);
      return json == table + "]" && numbers.size() == limit(length, step);
    }
    if (choice[0] > '9') return choice != "none" && json == '"' + choice + '"';
    if (numbers.size() != 1) return false;
    std::ostringstream written;
    written.imbue(std::locale::classic());
    if (field == "mask")
      written << "\"0x" << std::hex << numbers[0] << '"';
    else
      written << numbers[0];
    const std::vector<std::string> ends = split(choice, '-');
    return json == written.str() && limit(ends.front(), step) <= numbers[0] &&
           numbers[0] <= limit(ends.back(), step);
  }

  /// A number in `forms`, for this step's width of lane.
  std::uint64_t limit(const std::string &name, const Step &step) const {
    const std::uint64_t bytes =
        std::clamp<std::uint64_t>(step.number("bits").value_or(8) / 8, 1, 16);
    const std::uint64_t lanes = problem.register_bytes / bytes;
    const auto ones = [](std::uint64_t count) { return UINT64_MAX >> (64 - count); };
    if (name == "lanes") return lanes;
    if (name == "scalable") return (16 + 32 + 64) / bytes;
    if (name == "last_lane") return lanes - 1;
    if (name == "lane_bytes") return bytes;
    if (name == "last_byte") return bytes - 1;
    if (name == "all_lanes") return ones(lanes);
    if (name == "all_bits") return ones(8 * bytes);
    return number(name);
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
    if (!flaw.empty())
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
    const auto is_current = [&](const detail::Target &target) {
      return target.name == problem.target &&
             row.at("model_version") == std::to_string(target.model_version);
    };
    return row.at("lower_bound") == row.at("cost") &&
           std::any_of(detail::targets().begin(), detail::targets().end(), is_current) &&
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
      if (!keys.insert(key).second || type == "true" || type == "false" ||
          (is_name && type != "text") || (key == "args" && type != "array"))
        return std::nullopt;
      if (is_name)
        (key == "id" ? step.id : step.op) = field["value"];
      else if (key != "args")
        step.fields[key] = type == "array" ? field["value"] : field["text"];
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
