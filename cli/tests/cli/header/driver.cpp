// Reads one request a line, as `field=value` words, and prints what the header makes of it.

#include <lanewright.hpp>

#include <iostream>

namespace {

lanewright::Request parse(const std::string &line) {
  lanewright::Request request;
  std::istringstream words(line);
  for (std::string field; std::getline(words >> std::ws, field, '=');) {
    if (field == "target") words >> request.target;
    if (field == "vector_bits") words >> request.vector_bits;
    if (field == "cpu") words >> request.cpu;
    if (field == "element") words >> request.element;
    if (field == "result") request.results.emplace_back();
    if (field == "lane") words >> request.results.back().emplace_back();
    if (field == "source_lanes") words >> request.source_lanes;
    if (field == "sources") words >> request.sources;
    if (field == "carrier") words >> request.carrier;
    if (field == "result_carrier") words >> request.result_carrier;
    if (field == "profile") words >> request.profile;
    if (field == "objective") words >> request.objective;
    if (field == "without") words >> request.without.emplace_back();
    if (field == "max_vector_registers") words >> request.max_vector_registers.emplace();
    if (field == "max_scalar_registers") words >> request.max_scalar_registers.emplace();
  }
  return request;
}

std::string numbers(const lanewright::Step &step) {
  std::string json;
  for (const auto &field : step.fields)
    json += (json.empty() ? "\"" : ",\"") + field.first +
            "\":" + lanewright::detail::json_list(step.numbers(field.first), [](std::uint64_t n) {
              return std::to_string(n);
            });
  return "{" + json + "}";
}

} // namespace

int main(int, char **argv) {
  const char *outcomes[] = {"hit", "miss", "invalid_request", "database_error", "damaged_row"};
  lanewright::Cache cache(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    const lanewright::Request request = parse(line);
    const lanewright::Lookup found = cache.lookup(request);
    std::cout << std::boolalpha << "{\"request\":" << to_json(request) << ",\"outcome\":\""
              << outcomes[static_cast<int>(found.outcome)]
              << "\",\"error\":" << lanewright::detail::quoted(found.error) << ",\"key\":\""
              << found.key << "\",\"ops\":" << found.ops << ",\"optimal\":" << found.optimal
              << ",\"unconfirmed\":" << found.unconfirmed
              << ",\"program\":" << to_json(found.program)
              << ",\"numbers\":" << lanewright::detail::json_list(found.program.steps, numbers)
              << "}\n";
  }
}
