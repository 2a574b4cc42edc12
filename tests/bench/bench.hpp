#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "corpus.hpp"
#include "devknowledge/devknowledge.hpp"
#include "support/child_process.hpp"
#include "support/environment.hpp"

namespace devknowledge::bench {

/// One run of servers.cpp.
struct Servers {
  test::ChildProcess process;
  std::string https = process.read_line();
  std::string grpc = process.read_line();
  std::string redis = process.read_line();
  std::string ca_file = process.read_line();  ///< With the system's roots.
  std::string ca_folder = process.read_line();

  /// For a client that makes a request for every call.
  ClientOptions uncached() const {
    return {.credentials = Credentials::api_key("test-key"),
            .endpoint = https,
            .ca_file = ca_file,
            // The pacer does its work, and never has to hold a request.
            .quota = QuotaLimits{1 << 30, 1 << 30, 1 << 30, 1 << 30},
            .cache = {.max_bytes = 0}};
  }
};

/// `extended` also has copies of the pages and the pages of set sizes. A search there would find
/// the same text several times, and its reply would compress far too well.
struct Setting {
  std::vector<Document> corpus = load_corpus();
  test::TempFolder folder;
  Servers plain{test::ChildProcess({BENCH_SERVERS})};
  Servers extended{test::ChildProcess({BENCH_SERVERS, "extended"})};

  std::vector<std::string> names(std::size_t count, std::size_t first = 0) const {
    std::vector<std::string> list(count);
    for (std::string& name : list) name = numbered_name(corpus, first++);
    return list;
  }
};

template <class Body>
benchmark::internal::Benchmark* add(const std::string& name, Body body) {
  return benchmark::RegisterBenchmark(name.c_str(), body)->Unit(benchmark::kMicrosecond);
}

void add_call_benchmarks(const Setting& setting);
void add_cache_benchmarks(const Setting& setting);
void add_jitter_benchmarks();
void add_page_benchmarks(const Setting& setting);
void add_process_benchmarks(const Setting& setting);
void add_traffic_benchmarks();
void add_quota_benchmarks(const Setting& setting);

}  // namespace devknowledge::bench
