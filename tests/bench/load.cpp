// bench_load NAMES_FILE GETS_A_SECOND SECONDS [LIST_SIZE [STORE]]
// Live traffic in real time, against DEVELOPERKNOWLEDGE_ENDPOINT. The list is the end of the file.

#include <fstream>
#include <iostream>
#include <iterator>
#include <thread>

#include "devknowledge/redis.hpp"
#include "devknowledge/settings.hpp"
#include "devknowledge/sqlite.hpp"
#include "support/traffic.hpp"

int main(int argc, char** argv) try {
  using namespace devknowledge;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 3 || read_variable("DEVELOPERKNOWLEDGE_ENDPOINT").empty()) return 2;
  std::ifstream file(arguments[0]);
  const std::vector<std::string> names(std::istream_iterator<std::string>(file), {});
  ClientOptions options;
  if (arguments.size() > 4) {
    const std::string& store = arguments[4];
    options.store =
        (store.starts_with("redis://") ? open_redis_store(store) : open_sqlite_store(store))
            .value();
  }
  const Client client(options);
  const Clock clock;
  const Instant start = clock.now();
  test::Latencies gets;
  test::Latencies list;
  const std::vector<std::string> listed(
      names.end() - (arguments.size() > 3 ? std::stoi(arguments[3]) : 0), names.end());
  list.time(client.batch_get_async(listed), clock);
  const auto times =
      test::random_arrivals(std::stod(arguments[1]), std::chrono::seconds(std::stoi(arguments[2])),
                            std::random_device()());
  for (std::size_t i = 0; i < times.size(); ++i) {
    std::this_thread::sleep_until(start + times[i]);
    gets.time(client.get_async(names.at(i)), clock);
  }
  while (gets.count() < times.size() || list.count() == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  std::cout << gets.count() << " gets: median " << gets.seconds_at(50) << " s, p99 "
            << gets.seconds_at(99) << " s, " << gets.failed() << " failed; list "
            << list.seconds_at(100) << " s; " << client.stats().refusals << " refusals\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
