#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <semaphore>
#include <thread>
#include <utility>

#include "devknowledge/settings.hpp"
#include "interrupt.hpp"
#include "process.hpp"
#include "terminal.hpp"

namespace devknowledge::tool {

class Interrupt::Watcher {
 public:
  explicit Watcher(std::stop_source source) : source_(std::move(source)) {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    thread_ = std::thread([this] { watch(); });
  }

  ~Watcher() {
    finished_.release();
    pthread_kill(thread_.native_handle(), SIGINT);
    thread_.join();
  }

  void pass_on() const {
    if (received_ == 0) return;
    std::signal(received_, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
    std::raise(received_);
  }

 private:
  void watch() {
    int signal = 0;
    sigwait(&signals_, &signal);
    if (finished_.try_acquire()) return;
    received_ = signal;
    source_.request_stop();
    // A write to a full pipe cannot be cancelled.
    if (!finished_.try_acquire_for(std::chrono::seconds(2))) pass_on();
  }

  std::stop_source source_;
  sigset_t signals_{};
  std::atomic<int> received_ = 0;
  std::binary_semaphore finished_{0};
  std::thread thread_;
};

Interrupt::Interrupt() : watcher_(std::make_unique<Watcher>(source_)) {}
Interrupt::~Interrupt() = default;
void Interrupt::pass_on() const { watcher_->pass_on(); }

std::vector<std::string> start_process(int argc, char** argv) { return {argv + 1, argv + argc}; }

std::filesystem::path cache_folder() { return to_path(read_variable("HOME")) / ".cache"; }

void unset_variable(const char* name) { ::unsetenv(name); }

std::FILE* open_binary_file(const std::filesystem::path& path) {
  return std::fopen(path.c_str(), "rb");
}

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0; }

TerminalSize terminal_size(std::FILE* stream) {
  winsize size{};
  if (::ioctl(::fileno(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {size.ws_row, size.ws_col};
}

std::FILE* open_pipe_to(const std::string& command) {
  // The command would inherit the signals that Interrupt has blocked.
  sigset_t none;
  sigset_t blocked;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, &blocked);
  std::FILE* pipe = ::popen(command.c_str(), "w");  // NOLINT(cert-env33-c): the user's own command
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return pipe;
}

bool close_pipe(std::FILE* pipe) {
  int status = ::pclose(pipe);
  return !WIFEXITED(status) || WEXITSTATUS(status) < 126;
}

}  // namespace devknowledge::tool
