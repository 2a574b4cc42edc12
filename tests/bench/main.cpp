#include "bench.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  namespace bench = devknowledge::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const bench::Setting setting;
  if (setting.plain.ca_file.empty() || setting.extended.ca_file.empty()) return 1;
  // For the programs that are timed whole.
  ::setenv("DEVELOPERKNOWLEDGE_ENDPOINT", setting.extended.https.c_str(), 1);
  ::setenv("DEVELOPERKNOWLEDGE_API_KEY", "test-key", 1);
  // The library looks a root up here as it would in the system's folder. The peer takes the file.
  ::setenv("SSL_CERT_DIR", setting.extended.ca_folder.c_str(), 1);
  ::setenv("PEER_CA_FILE", setting.extended.ca_file.c_str(), 1);
  ::unsetenv("SSL_CERT_FILE");
  ::unsetenv("CURL_CA_BUNDLE");
  ::setenv("no_proxy", "127.0.0.1,localhost", 1);
  bench::add_call_benchmarks(setting);
  bench::add_cache_benchmarks(setting);
  bench::add_jitter_benchmarks();
  bench::add_page_benchmarks(setting);
  bench::add_process_benchmarks(setting);
  bench::add_quota_benchmarks(setting);
  devknowledge::bench::add_traffic_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
}
