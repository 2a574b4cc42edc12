#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/observer.hpp"

namespace devknowledge {
namespace detail {

/// Its context and its state of a call are lists, with an entry for each of its observers.
class CombinedObserver final : public Observer {
 public:
  explicit CombinedObserver(std::vector<std::shared_ptr<Observer>> observers)
      : observers_(std::move(observers)) {}

  std::shared_ptr<void> capture_context() override {
    const auto contexts = std::make_shared<Contexts>(observers_.size());
    for_each(
        [&](Observer& observer, std::size_t i) { (*contexts)[i] = observer.capture_context(); });
    return contexts;
  }

  void on_call_start(const CallStartEvent& event) override {
    const auto calls = std::make_shared<Calls>(observers_.size(), ObservedCall{event.call.id});
    event.call.state = calls;
    for_each([&](Observer& observer, std::size_t i) {
      observer.on_call_start({(*calls)[i], event.query, entry<Contexts>(event.context, i)});
    });
  }

  void on_call_end(const CallEndEvent& event) override {
    for_each([&](Observer& observer, std::size_t i) {
      observer.on_call_end({entry<Calls>(event.call.state, i), event.status, event.elapsed,
                            event.cache, event.cache_hits});
    });
  }

  void on_attempt(const AttemptEvent& event) override {
    for_each([&](Observer& observer, std::size_t i) {
      Calls calls;
      calls.reserve(event.calls.size());
      for (const ObservedCall& call : event.calls) calls.push_back(entry<Calls>(call.state, i));
      AttemptEvent own = event;
      own.calls = calls;
      observer.on_attempt(own);
    });
  }

  void on_retry(const RetryEvent& event) override { tell(&Observer::on_retry, event); }
  void on_wait(const WaitEvent& event) override { tell(&Observer::on_wait, event); }
  void on_anonymous() override { tell(&Observer::on_anonymous); }
  void on_store_error(const Status& status) override { tell(&Observer::on_store_error, status); }

 private:
  using Contexts = std::vector<std::shared_ptr<void>>;
  using Calls = std::vector<ObservedCall>;

  template <class List>
  static typename List::value_type entry(const std::shared_ptr<void>& list, std::size_t index) {
    return list ? (*static_cast<const List*>(list.get()))[index] : typename List::value_type();
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    for (std::size_t i = 0; i < observers_.size(); ++i) {
      contained("An observer", [&] { visit(*observers_[i], i); });
    }
  }

  template <class Member, class... Event>
  void tell(Member member, const Event&... event) {
    for_each([&](Observer& observer, std::size_t /*index*/) { (observer.*member)(event...); });
  }

  const std::vector<std::shared_ptr<Observer>> observers_;
};

}  // namespace detail

std::shared_ptr<Observer> combine_observers(std::vector<std::shared_ptr<Observer>> observers) {
  std::erase(observers, nullptr);
  return std::make_shared<detail::CombinedObserver>(std::move(observers));
}

}  // namespace devknowledge
