#include "stdio_server.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

#include "agent_tools.hpp"
#include "google_tools.hpp"
#include "task_queue.hpp"

namespace devknowledge::mcp_server {
namespace {

// A running call holds whole pages, and the largest page has over 1 MB. Five requests' worth keeps
// the client's batches full.
constexpr std::size_t max_pages_at_once = 5 * max_batch_names;

// Bounds the memory of the messages that were read and have no reply yet.
class Backlog {
 public:
  /// Waits until there is room.
  void add(std::size_t message_bytes) {
    std::unique_lock lock(mutex_);
    shrunk_.wait(lock, [this] { return bytes_ < max_bytes; });
    bytes_ += message_bytes + overhead_bytes;
  }

  void remove(std::size_t message_bytes) {
    const std::lock_guard lock(mutex_);
    bytes_ -= message_bytes + overhead_bytes;
    shrunk_.notify_one();
  }

 private:
  static constexpr std::size_t max_bytes = std::size_t{16} << 20U;
  static constexpr std::size_t overhead_bytes = 2000;

  std::mutex mutex_;
  std::condition_variable shrunk_;
  std::size_t bytes_ = 0;
};

// Does all its work on a thread of its own, so that a slow host holds up neither the input nor the
// client's event loop.
class Session {
 public:
  Session(const Client& client, const ServerOptions& options, const WriteLine& write_line)
      : client_(client), options_(options), write_line_(write_line), thread_([this] { work(); }) {}

  /// Waits until every message has its reply.
  ~Session() {
    tasks_.post([this] { input_ended_ = true; });
    thread_.join();
  }

  void receive(std::string message) {
    backlog_.add(message.size());
    tasks_.post([this, message = std::move(message)] { handle_message(message); });
  }

 private:
  struct Job {
    ToolCall call;
    CallOptions options;
    ToolDone done;
  };

  void work() {
    while (!input_ended_) run_next_task();
    finish_within(options_.closing_wait);
    gave_up_ = true;
    for (auto& [id, stop] : stops_) stop.request_stop();
    while (pages_held_ > 0) run_next_task();
  }

  void run_next_task() {
    const TaskQueue::Task task = tasks_.take();
    task();
  }

  // Only idle time counts, so calls that need nothing more from the service are all served.
  void finish_within(Duration wait) {
    while (pages_held_ > 0) {
      const Instant start = std::chrono::steady_clock::now();
      const TaskQueue::Task task = tasks_.take(wait);
      if (!task) return;
      wait -= std::chrono::steady_clock::now() - start;
      task();
    }
  }

  void handle_message(const std::string& message) {
    Handlers handlers;
    handlers.call = [this](const ToolCall& call, const ToolDone& done) { enqueue(call, done); };
    handlers.cancel = [this](const std::string& id) {
      if (const auto stop = stops_.find(id); stop != stops_.end()) stop->second.request_stop();
    };
    handlers.respond = [this, size = message.size()](const Response& response) {
      if (!response.json.empty()) write_line_(response.json + '\n');
      backlog_.remove(size);
    };
    const bool as_google = options_.replies == Replies::AsGoogle;
    handle(as_google ? google_server() : agent_server(), message, nullptr, handlers);
  }

  void enqueue(const ToolCall& call, const ToolDone& done) {
    // The time starts now, because the host's own timeout covers the wait for a turn.
    CallOptions options = options_.call;
    options.timeout(std::min<Duration>(options.timeout(), max_call_time));
    options.stop_token(stops_[call.id].get_token());
    waiting_.push_back({call, client_.for_steps(std::move(options)), done});
    start_waiting_calls();
  }

  void start_waiting_calls() {
    while (!waiting_.empty() &&
           pages_held_ + most_pages(waiting_.front().call) <= max_pages_at_once) {
      const Job job = std::move(waiting_.front());
      waiting_.pop_front();
      pages_held_ += most_pages(job.call);
      const auto done = [this, job](MakeReply make) {
        tasks_.post([this, job, make = std::move(make)] { finish(job, make); });
      };
      if (options_.replies == Replies::AsGoogle) {
        start_google_tool(client_, job.call, job.options, done);
      } else {
        start_tool(client_, job.call, options_.max_bytes, job.options, done);
      }
    }
  }

  void finish(const Job& job, const MakeReply& make) {
    stops_.erase(job.call.id);
    if (!job.options.stop_token().stop_requested()) {
      job.done(make());
    } else if (gave_up_) {
      job.done(ToolReply{.text = "The server's input ended while this call waited for the service. "
                                 "Keep it open until each call has its reply.",
                         .is_error = true});
    } else {
      job.done(std::nullopt);
    }
    pages_held_ -= most_pages(job.call);
    start_waiting_calls();
  }

  const Client& client_;
  const ServerOptions& options_;
  const WriteLine& write_line_;
  TaskQueue tasks_;
  Backlog backlog_;

  // Only `thread_` uses these.
  std::deque<Job> waiting_;
  std::map<std::string, std::stop_source> stops_;  // Of the waiting and running calls, by id.
  std::size_t pages_held_ = 0;                     // Zero only if no call runs or waits.
  bool input_ended_ = false;
  bool gave_up_ = false;

  std::thread thread_;
};

// Keeps one byte more than the limit, so that a longer line is refused without being held.
bool read_line(std::istream& input, std::string& line) {
  line.clear();
  for (int c = input.rdbuf()->sbumpc(); c != '\n'; c = input.rdbuf()->sbumpc()) {
    if (c == std::istream::traits_type::eof()) return !line.empty();
    if (line.size() <= max_message_bytes) line += static_cast<char>(c);
  }
  return true;
}

}  // namespace

void serve_stdio(const Client& client, const ServerOptions& options, std::istream& input,
                 const WriteLine& write_line) {
  Session session(client, options, write_line);
  for (std::string line; read_line(input, line);) {
    if (line.find_first_not_of(" \t\r") != line.npos) session.receive(line);
  }
}

}  // namespace devknowledge::mcp_server
