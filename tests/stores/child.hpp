#pragma once

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>
#include <utility>

namespace devknowledge::test {

/// A forked process that runs `body` and exits with its result. It does not outlive the test.
class Child {
 public:
  explicit Child(const std::function<int()>& body) {
    std::fflush(nullptr);
    id_ = ::fork();
    if (id_ < 0) std::abort();
    if (id_ > 0) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::_exit(body());
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { kill(); }

  void signal(int number) const {
    if (id_ > 0) ::kill(id_, number);
  }
  /// The exit code, or the negative of the signal that ended it.
  int wait() {
    int status = 0;
    if (id_ > 0) ::waitpid(std::exchange(id_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }
  int kill() {
    signal(SIGKILL);
    return wait();
  }

 private:
  pid_t id_ = 0;
};

/// Whether `condition` comes true within 30 seconds.
inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace devknowledge::test
