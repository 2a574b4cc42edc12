// Two calls at once: one with a callback, one in a coroutine. Both continue on the client's thread.

#include <coroutine>
#include <devknowledge/devknowledge.hpp>
#include <exception>
#include <iostream>
#include <latch>

namespace dk = devknowledge;

// The least that a coroutine needs. The task type of any coroutine library will do instead.
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

Task print_top_page(const dk::Client& client, std::latch& done) {
  const auto hits = co_await client.search_async(dk::SearchRequest("create a bucket").limit(1));
  if (hits && !hits->empty()) {
    const auto page = co_await client.get_async(hits->front().parent);
    std::cout << "co_await: " + (page ? page->title : page.status().message()) + '\n';
  } else {
    std::cout << "co_await: no hits. " + hits.status().message() + '\n';
  }
  done.count_down();
}

int main() {
  std::latch done(2);
  const dk::Client client;

  client.search_page_async("sign in").then([&done](const dk::Result<dk::SearchPage>& page) {
    const auto text =
        page ? std::to_string(page->results.size()) + " hits" : page.status().message();
    std::cout << "then: " + text + '\n';
    done.count_down();
  });
  print_top_page(client, done);

  done.wait();
}
