// A lowering pass over a toy IR. It replaces each `shuffle` that the cache knows with AIE2P
// instructions, leaves the others to the compiler's usual lowering, and lists them for
// `lanewright warm`.
//
// Usage: lower CACHE MISSES < kernel.ir

#include <lanewright.hpp>

#include <fstream>
#include <iostream>

namespace {

/// `%result = shuffle ELEMENT SOURCE_LANES %operand... : LANE...`
struct Shuffle {
  std::string result;
  std::vector<std::string> operands;
  lanewright::Request request;
};

std::optional<Shuffle> parse_shuffle(const std::string &line) {
  Shuffle shuffle;
  lanewright::Request &request = shuffle.request;
  std::istringstream words(line);
  std::string equals, op;
  words >> shuffle.result >> equals >> op >> request.element >> request.source_lanes;
  if (!words || op != "shuffle") return std::nullopt;
  for (std::string word; words >> word && word != ":";) shuffle.operands.push_back(word);
  lanewright::Mask &mask = request.results.emplace_back();
  for (int lane = 0; words >> lane;) mask.push_back(lane);
  if (!words.eof() || shuffle.operands.empty()) return std::nullopt;
  request.target = "aie2p";
  request.sources = static_cast<unsigned>(shuffle.operands.size());
  return shuffle;
}

void emit(const Shuffle &shuffle, const lanewright::Program &program) {
  std::map<std::string, std::string> values;
  for (std::size_t source = 0; source < shuffle.operands.size(); ++source)
    values["src" + std::to_string(source)] = shuffle.operands[source];
  for (const lanewright::Step &step : program.steps) {
    values[step.id] = shuffle.result + "." + step.id;
    std::cout << values[step.id] << " = aie." << step.op;
    for (const std::string &arg : step.args) std::cout << ' ' << values[arg];
    for (const auto &[name, text] : step.fields) {
      const std::optional<std::uint64_t> number = step.number(name);
      std::cout << ' ' << name << '=' << (number ? std::to_string(*number) : text);
    }
    std::cout << '\n';
  }
  std::cout << shuffle.result << " = copy " << values[program.result] << '\n';
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: lower CACHE MISSES < kernel.ir\n";
    return 2;
  }
  lanewright::Cache cache(argv[1]);
  std::ofstream misses(argv[2], std::ios::app);
  for (std::string line; std::getline(std::cin, line);) {
    if (const std::optional<Shuffle> shuffle = parse_shuffle(line)) {
      const lanewright::Lookup found = cache.lookup(shuffle->request);
      if (found.outcome == lanewright::Outcome::hit) {
        emit(*shuffle, found.program);
        continue;
      }
      if (!found.error.empty()) std::cerr << shuffle->result << ": " << found.error << '\n';
      // One write for the whole line, so that parallel jobs can share the file.
      if (found.outcome != lanewright::Outcome::invalid_request)
        misses << lanewright::to_json(shuffle->request) + "\n" << std::flush;
    }
    std::cout << line << '\n';
  }
}
