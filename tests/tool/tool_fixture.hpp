#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "devknowledge/testing/http_server.hpp"
#include "support/environment.hpp"

extern char** environ;

namespace devknowledge::tool {

using Words = std::vector<std::string>;
using ::testing::AllOf;
using testing::Fault;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

inline std::string file_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// False after 30 seconds.
inline bool eventually(const std::function<bool()>& holds) {
  for (int i = 0; i < 6000 && !holds(); ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return holds();
}

/// The script that starts the Windows tool under Wine, if that is the one being tested. Else null.
inline const char* windows_tool() { return std::getenv("DEVKNOWLEDGE_TESTED_TOOL"); }

struct Finished {
  int code;  ///< Minus the signal, if one ended it.
  std::string out;
  std::string err;
};

/// The real binary, running. Its output goes to files unless other paths are given.
class ToolProcess {
 public:
  explicit ToolProcess(Words words, const std::string& input = {}, const std::string& out = {},
                       const std::string& err = {}) {
    words.insert(words.begin(),
                 windows_tool() != nullptr ? windows_tool() : DEVKNOWLEDGE_TOOL_PATH);
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    const Words paths{streams_.write("in", input), out.empty() ? streams_.write("out", "") : out,
                      err.empty() ? streams_.write("err", "") : err};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (std::size_t fd = 0; fd < 3; ++fd) {
      posix_spawn_file_actions_addopen(&actions, static_cast<int>(fd), paths[fd].c_str(),
                                       O_RDWR | O_NOCTTY, 0);
    }
    EXPECT_EQ(::posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
  }
  ~ToolProcess() { stop(SIGKILL); }

  std::string out() const { return file_text(streams_.file("out")); }

  Finished wait() {
    int status = 0;
    if (pid_ > 0) ::waitpid(std::exchange(pid_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out(),
            file_text(streams_.file("err"))};
  }

  Finished stop(int signal) {
    if (pid_ > 0) ::kill(pid_, signal);
    return wait();
  }

 private:
  test::TempFolder streams_;
  pid_t pid_ = 0;
};

/// An emulator with two small pages, and an environment that points at it.
class Tool : public ::testing::Test {
 protected:
  Tool() {
    service.add({.name = "a.test/tea",
                 .content = "# Tea\n\nBrew tea gently. Wait.\n",
                 .update_time = *parse_timestamp("2026-01-02T03:04:05Z")});
    service.add("b.test/coffee", "# Coffee\n\nBrew coffee hot.");
    endpoint.set(server.url());
  }

  static Finished run(const Words& words, const std::string& input = {}) {
    return ToolProcess(words, input).wait();
  }
  /// The output of a run that must succeed.
  static std::string output(const Words& words, const std::string& input = {}) {
    const Finished finished = run(words, input);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return finished.out;
  }
  static auto fails(int code, const std::string& message) {
    return ::testing::FieldsAre(code, ::testing::_, HasSubstr(message));
  }

  /// Adds pages, and returns their names as a list.
  std::string add_pages(int count) {
    std::string list;
    for (int i = 0; i < count; ++i)
      list += service.add("c.test/" + std::to_string(i), "text") + '\n';
    return list;
  }

  test::TempFolder folder;
  test::ScopedVariable cache{"XDG_CACHE_HOME", folder.file("cache")};
  test::ScopedVariable store{"DEVKNOWLEDGE_STORE", std::nullopt};
  test::ScopedVariable no_mirror{"DEVKNOWLEDGE_MIRROR", std::nullopt};
  test::ScopedVariable key{"DEVELOPERKNOWLEDGE_API_KEY", "test-key"};
  test::ScopedVariable endpoint{"DEVELOPERKNOWLEDGE_ENDPOINT", "http://127.0.0.1:1"};
  testing::FakeService service{{.quota = std::nullopt, .built_in_corpus = false}};
  testing::HttpServer server{service};
};

}  // namespace devknowledge::tool
