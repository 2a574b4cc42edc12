#include "console.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "devknowledge/settings.hpp"
#include "platform/terminal.hpp"

namespace devknowledge::tool {
namespace {

using namespace std::chrono_literals;

Instant now() { return std::chrono::steady_clock::now(); }

std::string trouble_of(const Status& status) {
  if (cause_of(status) == Cause::RateLimit) return "the quota is spent";
  if (cause_of(status) == Cause::Timeout) return "the service does not reply";
  if (status.details().origin == Origin::Connection) return "cannot reach the service";
  if (status.details().origin == Origin::Network) return "the connection broke";
  return "the service says " + std::string(to_string(status.code()));
}

bool write_all(std::FILE* file, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

}  // namespace

Console::Console(bool verbose)
    : verbose_(verbose),
      logger_(verbose ? make_logger([this](std::string_view line) { note(line); })
                      : std::make_shared<Observer>()) {
  if (is_terminal(stderr)) painter_ = std::thread([this] { keep_drawing(); });
}

Console::~Console() {
  std::unique_lock lock(state_mutex_);
  closing_ = true;
  lock.unlock();
  closing_changed_.notify_one();
  if (painter_.joinable()) painter_.join();
  draw("");
}

void Console::print(std::string_view text) {
  if (text.empty() || broken()) return;
  std::unique_lock lock(terminal_mutex_);
  if (pager_) {
    draw("");
    if (pager_->write(printable(text))) return;
    lock.unlock();
    const std::lock_guard state(state_mutex_);
    broken_ = true;
    return;
  }
  const bool terminal = is_terminal(stdout);
  if (terminal) draw("");
  mid_line_ = terminal && !text.ends_with('\n');
  if (terminal ? write_all(stdout, printable(text)) : write_all(stdout, text)) return;
  const std::string reason = std::generic_category().message(errno);
  lock.unlock();
  fail({StatusCode::DataLoss, "Cannot write the output: " + reason + '.'});
  const std::lock_guard state(state_mutex_);
  broken_ = true;
}

void Console::page_long_output() {
  const std::string command = read_variable("PAGER");
  const std::lock_guard lock(terminal_mutex_);
  if (is_terminal(stdout) && !command.empty()) pager_.emplace(command);
}

void Console::note(std::string_view text) {
  const std::lock_guard lock(terminal_mutex_);
  draw("");
  if (pager_) return pager_->add_note(printable(text) + '\n');
  write_all(stderr, (mid_line_ ? "\n" : "") + printable(text) + '\n');
  mid_line_ = false;
}

void Console::fail(const Status& status, const std::string& subject) {
  if (status.ok() || status.stop_reason() == StopReason::Cancelled) return;
  note("devknowledge: " + (subject.empty() ? "" : one_line(subject) + ": ") +
       status.user_message());
  const ExitCode code = exit_code_of(status);
  const std::lock_guard lock(state_mutex_);
  if (code != ExitCode::NotFound || exit_code_ == ExitCode::Success) exit_code_ = code;
}

ExitCode Console::exit_code() const {
  const std::lock_guard lock(state_mutex_);
  return exit_code_;
}

bool Console::broken() const {
  const std::lock_guard lock(state_mutex_);
  return broken_;
}

void Console::start_job(std::size_t total, std::optional<QuotaLimits> quota) {
  const std::lock_guard lock(state_mutex_);
  progress_.start(total, quota, now());
}

void Console::set_done(std::size_t done, std::size_t total) {
  const std::lock_guard lock(state_mutex_);
  progress_.set_total(total);
  progress_.set_done(done);
}

void Console::on_attempt(const AttemptEvent& event) {
  logger_->on_attempt(event);
  const std::lock_guard lock(state_mutex_);
  if (event.status.ok()) progress_.set_trouble("");
}

void Console::on_retry(const RetryEvent& event) {
  logger_->on_retry(event);
  const std::lock_guard lock(state_mutex_);
  progress_.set_trouble(trouble_of(event.status));
  progress_.wait("retry in", event.delay, now());
}

void Console::on_wait(const WaitEvent& event) {
  logger_->on_wait(event);
  const std::lock_guard lock(state_mutex_);
  progress_.wait("quota returns in", event.wait, now());
}

void Console::on_store_error(const Status& status) {
  if (std::exchange(store_failed_, true)) return logger_->on_store_error(status);
  note("devknowledge: Going on without the store. " + status.user_message());
}

void Console::say_anonymous() {
  if (!painter_.joinable() && !verbose_) return;
  note(
      "devknowledge: No credentials were found, so calls share the limits of this IP address. An "
      "API key in DEVELOPERKNOWLEDGE_API_KEY gives a quota of one's own.");
}

void Console::keep_drawing() {
  std::unique_lock state(state_mutex_);
  const auto is_closing = [this] { return closing_; };
  std::chrono::milliseconds pause = 500ms;  // A quick command shows nothing.
  while (!closing_changed_.wait_for(state, pause, is_closing)) {
    pause = 100ms;
    const std::string line = progress_.text(now()).substr(0, terminal_size(stderr).columns - 1);
    state.unlock();
    {
      const std::lock_guard terminal(terminal_mutex_);
      if (!mid_line_ && !(pager_ && pager_->is_open())) draw(line);
    }
    state.lock();
  }
}

// With spaces rather than an escape sequence, so that any terminal will do.
void Console::draw(const std::string& line) {
  if (line == drawn_) return;
  const std::string spaces(drawn_.size() - std::min(line.size(), drawn_.size()), ' ');
  write_all(stderr, '\r' + line + spaces + '\r');
  drawn_ = line;
}

}  // namespace devknowledge::tool
