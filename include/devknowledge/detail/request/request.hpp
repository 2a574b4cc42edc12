#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/client_options.hpp"
#include "devknowledge/detail/auth/authorizer.hpp"
#include "devknowledge/detail/base/retrier.hpp"
#include "devknowledge/detail/quota/quota_gate.hpp"
#include "devknowledge/detail/request/explain.hpp"
#include "devknowledge/detail/request/methods.hpp"

namespace devknowledge::detail {

/// What every request of a client uses.
struct RequestContext {
  const ClientOptions& options;
  const Capabilities& capabilities;
  Runtime& runtime;
  Monitor& monitor;
  Authorizer& authorizer;
  Transport& transport;
  std::string_view endpoint;

  Instant now() const { return runtime.clock().now(); }
  Duration attempt_timeout(const Query& query) const {
    return is_costly(query) ? options.answer_attempt_timeout : options.attempt_timeout;
  }
};

/// One attempt that the quota has admitted: authorize, send, and make any error fit to show. It
/// never repeats itself. Destroying it cancels it.
class Request {
 public:
  struct Plan {
    Query query;
    int attempt;       ///< From 1.
    Duration timeout;  ///< From the start, or from the last call of keep_waiting().
    /// Some more of the reply has come.
    std::function<void()> on_progress;
    /// May destroy the request.
    Done<Reply> done;
    /// Who has waited for it. It is asked only if there is an observer.
    std::function<std::vector<ObservedCall>()> calls;
  };

  Request(const RequestContext& context, std::unique_ptr<QuotaGate::Permit> permit, Plan plan)
      : context_(context), permit_(std::move(permit)), plan_(std::move(plan)) {
    watch();
    authorize();
  }

  /// Tells the observer that nobody waits for it any more. It must then be destroyed.
  void abandon() const {
    const std::string waited = " after " + describe(context_.now() - started_) + '.';
    report({StatusCode::Cancelled, stalled(waited).message()}, 0, true);
  }

  const Query& query() const { return plan_.query; }
  Instant started() const { return started_; }
  /// After a 401: gives up the token that it used. Returns whether another can be had.
  bool discard_token() const { return sent_ && context_.authorizer.reject(authorization_); }

  /// The link is busy with this reply or one ahead of it, so silence is no sign of a stall.
  void keep_waiting() { silent_since_ = context_.now(); }

  void shorten_timeout(Duration most) {
    if (plan_.timeout <= most) return;
    plan_.timeout = most;
    watch();
  }

  /// What it is waiting for, as an error whose message ends with `ending`.
  Status stalled(const std::string& ending) const {
    return {StatusCode::DeadlineExceeded,
            (sent_ ? "No whole reply had come from the service"
                   : "No token had come from " + context_.authorizer.source()) +
                ending,
            {.origin = sent_ ? Origin::Network : Origin::Credentials, .attempts = plan_.attempt}};
  }

 private:
  void watch() {
    timer_ = context_.runtime.at(after(silent_since_, plan_.timeout), [this] {
      if (after(silent_since_, plan_.timeout) > context_.now()) return watch();
      finish({stalled(" after " + describe(silent_since_ - started_ + plan_.timeout) + '.')});
    });
  }

  void authorize() {
    authorization_ = context_.authorizer.current();
    if (authorization_) return send();
    step_ = context_.authorizer.wait([this](Result<Authorizer::Shared> fresh) {
      if (!fresh) return finish({fresh.status()});
      authorization_ = *fresh;
      send();
    });
  }

  void send() {
    sent_ = true;
    permit_->set_spent(Spent::MinuteAndDay);
    if (context_.authorizer.anonymous()) context_.monitor.sending_anonymously();
    context_.monitor.sent();
    step_ = context_.transport.send({plan_.query, authorization_->headers, plan_.timeout,
                                     [this](std::size_t bytes) { received(bytes); }},
                                    [this](Outcome outcome) { finish(std::move(outcome)); });
  }

  // A server that drips a byte now and then is not making progress.
  void received(std::size_t bytes) {
    constexpr std::size_t step = 4096;
    if (bytes < bytes_counted_ + step) return;
    bytes_counted_ = bytes;
    plan_.on_progress();
  }

  void finish(Outcome outcome) {
    timer_.reset();
    step_.reset();
    Status status = outcome.reply ? check_reply(plan_.query, *outcome.reply)
                                  : with_origin(outcome.reply.status());
    if (!status.ok()) {
      status =
          explain(status, {plan_.query, authorization_ ? authorization_->secret : "",
                           context_.authorizer.source(), context_.runtime.clock().wall_time()});
      charge(status);
      outcome.reply = status;
    }
    permit_.reset();
    report(status, outcome.bytes, false);
    std::exchange(plan_.done, nullptr)(std::move(outcome.reply));
  }

  // Only the service can refuse a name, even if the transport does not say who did.
  Status with_origin(const Status& error) const {
    const bool refuses_a_name =
        std::holds_alternative<DocumentsQuery>(plan_.query) &&
        (error.code() == StatusCode::NotFound || error.code() == StatusCode::InvalidArgument);
    if (!refuses_a_name || error.details().origin != Origin::Client) return error;
    StatusDetails details = error.details();
    details.origin = Origin::Service;
    return {error.code(), error.message(), std::move(details)};
  }

  void report(const Status& status, std::size_t bytes, bool abandoned) const {
    const auto calls = context_.options.observer ? plan_.calls() : std::vector<ObservedCall>();
    context_.monitor.attempted({.query = plan_.query,
                                .attempt = plan_.attempt,
                                .status = status,
                                .elapsed = context_.now() - started_,
                                .bytes = bytes,
                                .calls = calls,
                                .abandoned = abandoned,
                                .endpoint = context_.endpoint,
                                .transport = context_.capabilities.name});
  }

  void charge(const Status& failure) {
    const Cause cause = cause_of(failure);
    if (!may_have_arrived(failure)) return permit_->set_spent(Spent::Nothing);
    if (cause == Cause::RateLimit || cause == Cause::DailyQuota) return permit_->refused(failure);
    if (failure.details().origin == Origin::Service) permit_->set_spent(Spent::Minute);
  }

  const RequestContext& context_;
  std::unique_ptr<QuotaGate::Permit> permit_;
  Plan plan_;
  const Instant started_ = context_.now();
  Instant silent_since_ = started_;
  std::size_t bytes_counted_ = 0;
  bool sent_ = false;
  Authorizer::Shared authorization_;
  Pending timer_;
  Pending step_;
};

}  // namespace devknowledge::detail
