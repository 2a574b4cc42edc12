#pragma once

#include <curl/curl.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "devknowledge/detail/http/curl_network.hpp"
#include "devknowledge/detail/http/curl_transfer.hpp"
#include "devknowledge/detail/http/roots.ipp"
#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/detail/platform/process.hpp"

namespace devknowledge::detail {

class CurlNetwork final : public Network {
 public:
  explicit CurlNetwork(Connection connection)
      : connection_(std::move(connection)), quick_roots_(roots_to_try_first(connection_)) {
    start_curl();
    multi_.reset(curl_multi_init());
    wakeable_ = curl_multi_wakeup(multi_.get()) == CURLM_OK;
#if CURL_AT_LEAST_VERSION(8, 20, 0)
    // Or closing would wait for a name lookup.
    curl_multi_setopt(multi_.get(), CURLMOPT_QUICK_EXIT, 1L);
#endif
  }

  Pending fetch(HttpRequest request, Done<HttpResponse> done) override {
    Easy easy(nullptr, curl_easy_cleanup);
    if (spare_.empty()) {
      easy.reset(curl_easy_init());
    } else {
      easy = std::move(spare_.back());
      spare_.pop_back();
    }
    auto exchange = std::make_shared<Exchange>(
        Exchange{std::move(easy), nullptr, std::move(done), std::nullopt});
    start(*exchange, std::move(request));
    active_.emplace(exchange->easy.get(), exchange);
    return std::make_unique<Ticket>(*this, std::move(exchange));
  }

  void poll(Duration timeout) override {
    // A new transfer needs no event to start.
    if (!std::exchange(fresh_, false) && timeout > Duration::zero()) wait(timeout);
    if (active_.empty()) return;
    int count = 0;
    if (curl_multi_perform(multi_.get(), &count) != CURLM_OK) {
      // No transfer can go on after that.
      for (const auto& [handle, exchange] : active_) exchange->result = CURLE_FAILED_INIT;
    }
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
      Exchange& exchange = *active_.at(message->easy_handle);
      const CURLcode code = message->data.result;
      exchange.result = code;
      const bool untrusted =
          code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
      if (untrusted && exchange.has_quick_roots) restart_with_all_roots(exchange);
    }
    report();
  }

  void wake() override {
    const std::lock_guard lock(closing_);
    if (multi_) curl_multi_wakeup(multi_.get());
  }

  bool busy() const override { return !active_.empty(); }

  void close() override {
    spare_.clear();
    const std::lock_guard lock(closing_);
    multi_.reset();
  }

 private:
  using Easy = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

  struct Exchange {
    Easy easy;
    std::unique_ptr<CurlTransfer> transfer;
    Done<HttpResponse> done;
    std::optional<CURLcode> result;
    bool has_quick_roots = false;
  };

  struct Ticket final : Operation {
    Ticket(CurlNetwork& owner, std::shared_ptr<Exchange> started)
        : network(owner), exchange(std::move(started)) {}
    ~Ticket() override { network.retire(*exchange); }
    CurlNetwork& network;
    std::shared_ptr<Exchange> exchange;
  };

  void wait(Duration timeout) {
    using namespace std::chrono;
    const auto time = ceil<milliseconds>(std::min<Duration>(timeout, hours(1))).count();
    if (wakeable_ &&
        curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(time), nullptr) == CURLM_OK) {
      return;
    }
    // The process ran out of descriptors. Neither spin nor miss a wake().
    std::this_thread::sleep_for(std::min<Duration>(timeout, milliseconds(5)));
  }

  // libcurl keeps an HTTP/2 connection on which a request timed out, and tries dead connections one
  // at a time. So once a request has gone unanswered, no connection older than that is reused.
  // libcurl counts ages in whole seconds, which is too coarse right after a connection has broken:
  // the next request then takes a new one in any case.
  CurlTransfer::Reuse next_reuse() {
    if (!last_unanswered_) return {};
    const Duration since = std::chrono::steady_clock::now() - *last_unanswered_;
    return {std::exchange(just_broke_, false), std::chrono::ceil<std::chrono::seconds>(since)};
  }

  void start(Exchange& exchange, HttpRequest request) {
    CURL* handle = exchange.easy.get();
    exchange.transfer =
        std::make_unique<CurlTransfer>(handle, std::move(request), connection_, next_reuse());
    exchange.has_quick_roots = quick_roots_.has_value();
    if (quick_roots_) trust_roots(handle, quick_roots_->file, quick_roots_->folder, {});
    if (const CURLcode error = exchange.transfer->setup_error(); error != CURLE_OK) {
      exchange.result = error;
    } else if (curl_multi_add_handle(multi_.get(), handle) != CURLM_OK) {
      exchange.result = CURLE_FAILED_INIT;
    }
    fresh_ = true;
  }

  // People add their own roots to the file alone. Nothing has been sent yet. Only a reset gives a
  // handle libcurl's own roots back in every version.
  void restart_with_all_roots(Exchange& exchange) {
    quick_roots_.reset();
    exchange.result.reset();
    curl_multi_remove_handle(multi_.get(), exchange.easy.get());
    curl_easy_reset(exchange.easy.get());
    start(exchange, exchange.transfer->take_request());
  }

  // A callback may start or cancel any exchange, its own included.
  void report() {
    std::vector<std::shared_ptr<Exchange>> changed;
    for (const auto& [handle, exchange] : active_) {
      if (exchange->result || exchange->transfer->has_progress()) changed.push_back(exchange);
    }
    for (const std::shared_ptr<Exchange>& exchange : changed) {
      if (exchange->easy) exchange->transfer->report_progress();
      if (!exchange->easy || !exchange->result) continue;
      Result<HttpResponse> response = exchange->transfer->finish(*exchange->result);
      retire(*exchange);
      exchange->done(std::move(response));
    }
  }

  void retire(Exchange& exchange) {
    if (active_.erase(exchange.easy.get()) == 0) return;
    curl_multi_remove_handle(multi_.get(), exchange.easy.get());
    if (exchange.transfer->unanswered()) {
      last_unanswered_ = std::chrono::steady_clock::now();
      just_broke_ = just_broke_ || exchange.result;
    }
    constexpr std::size_t max_spare = 16;
    if (exchange.result == CURLE_OK && spare_.size() < max_spare) {
      curl_easy_reset(exchange.easy.get());
      spare_.push_back(std::move(exchange.easy));
    }
    exchange.easy.reset();
  }

  const Connection connection_;
  std::optional<TrustedRoots> quick_roots_;  // Until they lack a root.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
  std::unordered_map<CURL*, std::shared_ptr<Exchange>> active_;
  std::vector<Easy> spare_;
  std::mutex closing_;  // A wake() may come late.
  std::optional<Instant> last_unanswered_;
  bool just_broke_ = false;
  bool wakeable_ = false;
  bool fresh_ = false;
};

std::unique_ptr<Network> make_curl_network(const Connection& connection) {
  return std::make_unique<CurlNetwork>(connection);
}

}  // namespace devknowledge::detail
