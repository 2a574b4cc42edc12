#include <cstdio>
#include <devknowledge/classifier.hpp>
#include <devknowledge/field_mask.hpp>
#include <devknowledge/retry_policy.hpp>

namespace dk = devknowledge;

int main() {
  const dk::Status busy(dk::StatusCode::Unavailable, "busy");
  const dk::Duration wait = *dk::ExponentialBackoff()({.status = busy, .attempts = 3});
  const dk::SearchMask mask =
      *dk::SearchMask::parse("results.content") | dk::fields::search.results.parent;
  std::printf("%s, %d s, %s\n", dk::classify(busy) == dk::Retry::No ? "stop" : "retry",
              static_cast<int>(wait / std::chrono::seconds(1)), mask.to_string().c_str());
}
