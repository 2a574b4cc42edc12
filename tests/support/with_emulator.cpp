// with_emulator COMMAND [ARGUMENT...]
// Runs a command in a clean environment whose endpoint and key are those of an emulator on
// loopback. A failure is also printed, because CTest ignores the exit code once it matches output.

#include <spawn.h>
#include <sys/wait.h>

#include <cstdlib>
#include <iostream>

#include "devknowledge/testing/http_server.hpp"

extern char** environ;

int main(int argc, char** argv) {
  using namespace devknowledge::testing;
  const HttpServer server(FakeService({.clock = nullptr}));
  ::setenv("DEVELOPERKNOWLEDGE_ENDPOINT", server.url().c_str(), 1);
  ::setenv("DEVELOPERKNOWLEDGE_API_KEY", server.service().options().api_key.c_str(), 1);

  pid_t child = 0;
  int status = 0;
  const bool ran = argc > 1 && server.status().ok() &&
                   ::posix_spawnp(&child, argv[1], nullptr, nullptr, argv + 1, environ) == 0 &&
                   ::waitpid(child, &status, 0) == child;
  const int code = !ran ? 127 : WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  if (code != 0) std::cerr << "with_emulator: the command failed with code " << code << '\n';
  return code;
}
