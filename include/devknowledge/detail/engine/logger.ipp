#pragma once

#include <array>
#include <cstdio>
#include <string>
#include <utility>

#include "devknowledge/detail/request/explain.hpp"
#include "devknowledge/observer.hpp"

namespace devknowledge {
namespace detail {

std::string label(const DocumentsQuery& query) {
  if (query.names.size() == 1) return "get " + query.names.front();
  return "get " + std::to_string(query.names.size()) + " documents";
}
std::string label(const SearchQuery& query) { return "search \"" + excerpt(query.text, 60) + '"'; }
std::string label(const AnswerQuery& query) { return "answer \"" + excerpt(query.text, 60) + '"'; }
std::string label(const ToolListQuery& /*query*/) { return "list tools"; }
std::string label(const ToolQuery& query) { return "call " + query.name; }

std::string label_of(const Query& query) {
  return std::visit([](const auto& each) { return label(each); }, query);
}

// Whoever reads a log may not be able to change the program.
std::string shown(const Status& status) {
  return Status(status.code(), status.user_message()).to_string();
}

class Logger final : public Observer {
 public:
  explicit Logger(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  void on_attempt(const AttemptEvent& event) override {
    log(label_of(event.query) + ": attempt " + std::to_string(event.attempt) + ", " +
        describe(event.elapsed) + ", " + std::to_string(event.bytes) + " bytes, " +
        shown(event.status));
  }

  void on_retry(const RetryEvent& event) override {
    log(label_of(event.query) + ": trying again in " + describe(event.delay));
  }

  void on_wait(const WaitEvent& event) override {
    constexpr std::array groups{"document", "search", "answer", "other"};
    log("waiting " + describe(event.wait) + " for " +
        groups[static_cast<std::size_t>(event.group)] + " quota" +
        (event.refused ? ", after a refusal by the service" : ", to stay in the limit"));
  }

  void on_anonymous() override { log(key_advice); }

  void on_store_error(const Status& status) override {
    log("going on without the store: " + shown(status));
  }

 private:
  void log(const std::string& line) const { write_("devknowledge: " + excerpt(line, 2000)); }

  std::function<void(std::string_view)> write_;
};

void to_stderr(std::string_view line) {
  std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data());
}

}  // namespace detail

std::shared_ptr<Observer> make_logger(std::function<void(std::string_view)> write) {
  return std::make_shared<detail::Logger>(write ? std::move(write) : detail::to_stderr);
}

}  // namespace devknowledge
