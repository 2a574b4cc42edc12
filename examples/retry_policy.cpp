// A retry policy is a function. This one suits a waiting user: three quick tries, then give up.

#include <chrono>
#include <devknowledge/devknowledge.hpp>
#include <iostream>
#include <optional>

namespace dk = devknowledge;
using namespace std::chrono_literals;

std::optional<dk::Duration> impatient(const dk::RetryState& state) {
  const dk::Duration wait = state.status.retry_after().value_or(100ms);
  if (dk::classify(state.status) == dk::Retry::No || state.attempts == 3 || wait > 1s) return {};
  return wait;
}

int main(int argc, char** argv) {
  const dk::Client client({.retry = impatient});
  const auto page = client.get(argc > 1 ? argv[1] : "docs.cloud.google.com/storage/docs/buckets");
  if (page) {
    std::cout << page->title << '\n';
  } else {
    std::cout << "Gave up after attempt " << page.status().attempts() << ": "
              << page.status().message() << '\n';
  }
}
