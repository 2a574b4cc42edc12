// Plays an application in the way that SCENARIO names, and prints what process_test.cpp checks.
// Its endpoint and key come from the environment.

#include <curl/curl.h>
#include <dlfcn.h>
#include <netdb.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <latch>
#include <map>
#include <optional>
#include <thread>

#include "devknowledge/client.hpp"
#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/settings.hpp"

namespace {

namespace dk = devknowledge;
using namespace std::chrono_literals;

const std::string scenario = dk::read_variable("SCENARIO");
std::optional<dk::Client> assigned_later;
const std::optional<dk::Client> made_early =
    scenario == "made_early" ? std::optional(dk::Client()) : std::nullopt;
std::atomic<bool> looking_up = false;

template <class T>
void say(const T& value) {
  std::cout << value << std::endl;  // NOLINT(performance-avoid-endl): the test waits for it
}

std::string_view search(const dk::Client& client, const char* query = "q") {
  const auto options = dk::CallOptions().cache(dk::CacheMode::Bypass).retry(dk::no_retry);
  return to_string(client.search_page(query, options).status().code());
}

// Exits with one connection idle and one call under way.
void use_static(const dk::Client& client) {
  say(search(client));
  static_cast<void>(client.search_page_async("hang"));
  say(search(client));
}

// The callback holds the last copy of the client, and is still running when main() returns.
void dropped_by_callback() {
  struct Witness final : dk::Observer {
    ~Witness() override { say("ended"); }
  };
  static std::latch answered(1);
  std::stop_source stop;
  {
    const dk::Client client({.observer = std::make_shared<Witness>()});
    client.search_page_async("hang", dk::CallOptions().stop_token(stop.get_token()))
        .then([client](const dk::Result<dk::SearchPage>& /*page*/) {
          answered.count_down();
          std::this_thread::sleep_for(50ms);
        });
  }
  stop.request_stop();
  answered.wait();
}

void broken_pipes() {
  std::signal(SIGPIPE, SIG_DFL);
  {
    const dk::Client client;
    say(search(client));
    say(search(client));
    std::cin.get();  // The test resets the idle connection.
  }
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  say(std::signal(SIGPIPE, SIG_DFL) == SIG_DFL && sigismember(&blocked, SIGPIPE) == 0);
}

void own_curl() {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  const dk::Client client;
  curl_global_cleanup();
  say(search(client));
}

void first_clients() {
  std::atomic<int> succeeded = 0;
  std::latch start(32);
  std::vector<std::jthread> threads(32);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      start.arrive_and_wait();
      succeeded += search(dk::Client()) == "OK" ? 1 : 0;
    });
  }
  threads.clear();
  say(succeeded.load());
}

void plugins() {
  for (void* plugin : {dlopen(FIRST_PLUGIN, RTLD_NOW), dlopen(SECOND_PLUGIN, RTLD_NOW)}) {
    say(reinterpret_cast<bool (*)()>(dlsym(plugin, "plugin_search"))());
    dlclose(plugin);
  }
}

void say_jitter(const dk::Client& client) {
  const auto policy = [](const dk::RetryState& state) {
    say(static_cast<std::int64_t>(state.random * 1e15));
    return std::nullopt;
  };
  static_cast<void>(client.search_page("fail", dk::CallOptions().retry(policy)));
}

void forked() {
  const dk::Client& inherited = assigned_later.emplace();
  say(search(inherited));
  if (const pid_t child = fork(); child != 0) {
    int status = 0;
    waitpid(child, &status, 0);
    say(status);
    say(search(inherited));
    return say_jitter(inherited);
  }
  say(search(inherited));
  const dk::Client fresh;
  say(search(fresh));
  say_jitter(fresh);
}

void slow_lookup() {
  const curl_version_info_data& curl = *curl_version_info(CURLVERSION_NOW);
  if (curl.ares != nullptr || curl.version_num < 0x075700 || !CURL_AT_LEAST_VERSION(7, 87, 0)) {
    return say("skip");
  }
  {
    const dk::Client client({.endpoint = "https://slow.test"});
    std::stop_source stop;
    auto call = client.search_page_async("q", dk::CallOptions().stop_token(stop.get_token()));
    looking_up.wait(false);
    stop.request_stop();
    say(to_string(call.get().status().code()));
  }
  say(looking_up.load());
  std::_Exit(0);
}

void no_descriptors() {
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  say(search(dk::Client()));
  setrlimit(RLIMIT_NOFILE, &none);
  const dk::Client client;
  setrlimit(RLIMIT_NOFILE, &usual);
  for (int i = 0; i < 2; ++i) {
    std::this_thread::sleep_for(50ms);
    static_cast<void>(search(client));
  }
  say("returned");
}

}  // namespace

// Stands in for the resolver, so no name is ever looked up: only numeric addresses work here.
extern "C" int getaddrinfo(const char* /*name*/, const char* /*service*/, const addrinfo* /*hints*/,
                           addrinfo** /*result*/) {
  looking_up = true;
  looking_up.notify_all();
  std::this_thread::sleep_for(20s);
  looking_up = false;
  return EAI_AGAIN;
}

int main() {
  alarm(100);
  const std::map<std::string, void (*)()> scenarios{
      {"made_early", [] { use_static(*made_early); }},
      {"assigned_later", [] { use_static(assigned_later.emplace()); }},
      {"dropped_by_callback", dropped_by_callback},
      {"broken_pipes", broken_pipes},
      {"own_curl", own_curl},
      {"first_clients", first_clients},
      {"plugins", plugins},
      {"forked", forked},
      {"slow_lookup", slow_lookup},
      {"no_descriptors", no_descriptors}};
  scenarios.at(scenario)();
}
