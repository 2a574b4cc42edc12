#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "support/loads.hpp"

// Everyday loads, for the tests to check and the benchmarks to report.
namespace devknowledge::test {

using Faults = decltype(Load::fault);

inline testing::Fault bare_refusal() {
  return testing::Fault::error(StatusCode::ResourceExhausted);
}

inline Faults outage(Duration from, Duration length, const testing::Fault& fault) {
  return [=](const Query& /*query*/, Duration now) {
    return now >= from && now < from + length ? fault : testing::Fault();
  };
}

inline Faults on_request_number(int number, const testing::Fault& fault) {
  return [=, count = 0](const Query& /*query*/, Duration /*now*/) mutable {
    ++count;
    return count == number ? fault : testing::Fault();
  };
}

inline Faults on_page(std::size_t number, const testing::Fault& fault) {
  return [=](const Query& query, Duration /*now*/) {
    const auto* documents = std::get_if<DocumentsQuery>(&query);
    const bool holds_it =
        documents != nullptr &&
        std::count(documents->names.begin(), documents->names.end(), load_name(number)) > 0;
    return holds_it ? fault : testing::Fault();
  };
}

inline Faults at_random(double share, unsigned seed) {
  return [=, random = std::mt19937(seed)](const Query& /*query*/, Duration /*now*/) mutable {
    const bool fails = std::bernoulli_distribution(share)(random);
    return fails ? testing::Fault::error(StatusCode::Unavailable) : testing::Fault();
  };
}

inline Faults five_a_second(const testing::Fault& refusal) {
  return [=, start = Duration(), used = 0](const Query& /*query*/, Duration now) mutable {
    if (now >= start + std::chrono::seconds(1)) {
      start = now;
      used = 0;
    }
    ++used;
    return used > 5 ? refusal : testing::Fault();
  };
}

inline std::vector<std::pair<std::string, Load>> everyday_loads() {
  using namespace std::chrono_literals;
  using enum Load::Method;
  const auto stated = testing::Fault::error(
      {StatusCode::ResourceExhausted,
       "Too many.",
       {.metadata = {{"quota_limit_value", "5"}, {"quota_unit", "1/s/{ip}"}}}});
  const auto searches_against = [](const testing::Fault& refusal) {
    return Load{.method = Search,
                .rounds = 200,
                .has_key = false,
                .limit = 9999,
                .fault = five_a_second(refusal)};
  };
  return {
      {"loop_of_50", {.rounds = 50, .work = 30ms}},
      {"90_three_at_a_time", {.rounds = 30, .fan_out = 3}},
      {"loop_of_100_with_timeout", {.rounds = 100, .timeout = 2s}},
      {"list_of_1800", {.method = List, .list_size = 1800}},
      {"list_of_1800_with_timeout", {.method = List, .list_size = 1800, .timeout = 10s}},
      {"60_with_own_policies", {.fan_out = 60, .own_policies = true}},
      {"no_key_one_refusal",
       {.rounds = 60, .has_key = false, .fault = on_request_number(2, bare_refusal())}},
      {"no_key_5_a_second_unstated", searches_against(bare_refusal())},
      {"no_key_5_a_second_stated", searches_against(stated)},
      {"600_a_second_on_a_quota_of_6000",
       {.rounds = 6000, .work = 1667us, .waits = false, .latency = 1s, .limit = 6000}},
  };
}

}  // namespace devknowledge::test
