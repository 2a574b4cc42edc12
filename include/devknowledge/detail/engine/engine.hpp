#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "devknowledge/client_options.hpp"
#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/detail/engine/call_runner.hpp"
#include "devknowledge/detail/engine/connection_settings.hpp"
#include "devknowledge/detail/engine/observe_call.hpp"
#include "devknowledge/detail/engine/validator.hpp"
#include "devknowledge/detail/http/curl_network.hpp"
#include "devknowledge/detail/runtime/loop.hpp"
#include "devknowledge/pacer.hpp"

namespace devknowledge::detail {

/// Whether a caller is about to wait for its result.
enum class Waiting { Async, Blocks };

/// What the copies of a Client share. A call goes one way through it:
/// submit > Cache > CallRunner > Scheduler > QuotaGate > Request > Authorizer, Transport.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  explicit Engine(ClientOptions options)
      : options_(with_defaults(std::move(options))),
        monitor_(options_.observer),
        status_(assemble()) {}

  const Status& status() const { return status_; }
  const Clock& clock() const { return *options_.clock; }
  bool anonymous() const { return anonymous_; }
  const Capabilities& capabilities() const { return capabilities_; }

  /// Turns the timeout into a deadline, and takes note of the caller.
  CallOptions for_steps(CallOptions options) const {
    if (options.timeout() != forever) {
      options.deadline((std::min)(options.deadline(), after(clock().now(), options.timeout())));
      options.timeout(forever);
    }
    if (options_.observer && options.context_owner_ != options_.observer) {
      options.context_owner_ = options_.observer;
      options.context_ = nullptr;
      contained("An observer", [&] { options.context_ = options_.observer->capture_context(); });
    }
    return options;
  }

  /// Runs a call. If it needs no request, it completes on this thread before this returns.
  void submit(ClientCall call, Waiting waiting) {
    if (options_.observer && !forked())
      observe_call(call, ++observed_calls_, call.options.context_, options_.observer,
                   options_.clock);
    itemize(call, refusal(call, waiting));
    if (call.open > 0) serve_from_memory(*cache_, call, monitor_);
    if (call.open == 0) return call.done(call.items);
    const auto shared = std::make_shared<ClientCall>(std::move(call));
    std::function<bool()> done;
    if (waiting == Waiting::Blocks) done = [&shared] { return shared->open == 0; };
    loop_->start([self = shared_from_this(), shared] { self->start(shared); }, done);
  }

  Stats stats() {
    Stats stats = monitor_.stats();
    if (cache_) stats.cache_bytes = cache_->bytes();
    if (const std::shared_ptr<QuotaLedger> own = ledger()) {
      const Moment now = Moment::now(*options_.clock);
      stats.quota = make_report(anonymous_, [&](Limit limit) { return own->usage(limit, now); });
    }
    return stats;
  }

  Result<QuotaReport> shared_quota() const {
    if (!status_.ok()) return status_;
    if (!options_.store || !options_.pacer) {
      return Status(StatusCode::FailedPrecondition, "A shared quota needs a store, and pacing.");
    }
    Result<QuotaReport> report;
    const Status thrown = thrown_by("The store", [&] {
      report = shared_quota_->report(*options_.store, Moment::now(*options_.clock));
    });
    return thrown.ok() ? report : thrown;
  }

  /// Cancels what is pending and ends the loop.
  void shut_down() {
    if (forked()) {
      // The threads are gone and the connections are the parent's, so nothing may be touched.
      abandon(std::make_unique<std::shared_ptr<Engine>>(shared_from_this()));
    } else if (loop_) {
      loop_->stop([self = shared_from_this()] { self->stages_.reset(); });
    }
  }

 private:
  // All that lives on the event loop. Each stage uses only those above it.
  struct Stages {
    Stages(Engine& engine, std::unique_ptr<Transport> wire, Identity identity,
           const std::string& scope)
        : transport(std::move(wire)),
          authorizer(*engine.loop_, std::move(identity), engine.options_.attempt_timeout),
          cache_link(*engine.loop_, engine.monitor_, engine.options_.store),
          quota_link(*engine.loop_, engine.monitor_, engine.options_.store),
          quotas{engine.ledger(), *engine.shared_quota_, quota_link, engine.anonymous_},
          context{engine.options_, engine.capabilities_, *engine.loop_,   engine.monitor_,
                  authorizer,      *transport,           engine.endpoint_},
          runner(context, quotas,
                 engine.cache_.emplace(engine.options_.cache, scope, *engine.loop_, engine.monitor_,
                                       cache_link)) {}

    std::unique_ptr<Transport> transport;
    Authorizer authorizer;
    StoreLink cache_link;
    StoreLink quota_link;  // Apart, so that no reservation waits behind the cache's writes.
    Quotas quotas;
    RequestContext context;
    CallRunner runner;
  };

  static ClientOptions with_defaults(ClientOptions options) {
    if (!options.clock) options.clock = std::make_shared<Clock>();
    if (!options.retry) options.retry = ExponentialBackoff();
    if (!options.transport) options.transport = rest_transport();
    if (!options.pacer && options.quota) options.pacer = std::make_shared<Pacer>(*options.quota);
    return options;
  }

  Status assemble() {
    const Result<Connection> connection = resolve_connection(options_);
    if (!connection) return connection.status();
    Result<Identity> identity = Identity::of(options_.credentials);
    if (!identity) return identity.status();
    if (Status status = check_universe(*identity, connection->endpoint); !status.ok())
      return status;
    endpoint_ = connection->endpoint;
    anonymous_ = identity->anonymous();
    if (!options_.quota_project.empty()) identity->quota_project = trim(options_.quota_project);
    loop_ = std::make_shared<Loop>(options_.clock, make_curl_network(*connection));
    Result<std::unique_ptr<Transport>> transport = options_.transport(*loop_, *connection);
    if (!transport) return transport.status();
    capabilities_ = (*transport)->capabilities();
    shared_quota_.emplace(ledger(), connection->endpoint, *identity);
    const char* api = connection->api_version == ApiVersion::V1 ? " v1 " : " v1alpha ";
    stages_ = std::make_unique<Stages>(*this, std::move(*transport), std::move(*identity),
                                       connection->endpoint + api + capabilities_.name);
    return {};
  }

  std::shared_ptr<QuotaLedger> ledger() const {
    return options_.pacer ? options_.pacer->ledger_ : nullptr;
  }
  bool forked() const { return forks_ != fork_count(); }

  void start(const std::shared_ptr<ClientCall>& call) {
    if (stages_) return stages_->runner.start(call);
    for (Item& item : call->items) {
      if (!item.result) item.result = cancelled();
    }
    call->done(call->items);
  }

  Status refusal(ClientCall& call, Waiting waiting) const {
    if (waiting == Waiting::Blocks && on_event_loop()) return would_block();
    if (!status_.ok()) return status_;
    if (forked()) {
      return {StatusCode::FailedPrecondition,
              "This client was made before fork(). Make a new one in the child."};
    }
    if (call.options.stop_token().stop_requested()) return cancelled();
    if (anonymous_ && quota_group(call.query) == QuotaGroup::Answers) {
      return bad_credentials("An answer needs credentials. " + std::string(key_advice));
    }
    return Validator::prepare(call.query, capabilities_);
  }

  // Gives the call its items, and settles those that are refused.
  static void itemize(ClientCall& call, const Status& refusal) {
    const auto add = [&call](Result<std::string> key) {
      Item& item = call.items.emplace_back();
      if (key) {
        item.key = std::move(*key);
        ++call.open;
      } else {
        item.result = key.status();
      }
    };
    auto* documents = std::get_if<DocumentsQuery>(&call.query);
    if (documents == nullptr) return refusal.ok() ? add(cache_key(call.query)) : add(refusal);
    call.items.reserve(documents->names.size());
    for (const std::string& name : std::exchange(documents->names, {})) {
      add(refusal.ok() ? document_name(name) : refusal);
    }
  }

  const ClientOptions options_;
  const unsigned forks_ = fork_count();
  Monitor monitor_;
  std::atomic<std::uint64_t> observed_calls_ = 0;
  std::string endpoint_;
  bool anonymous_ = false;
  Capabilities capabilities_;
  std::optional<SharedQuota> shared_quota_;
  std::shared_ptr<Loop> loop_;
  std::optional<Cache> cache_;  // It outlives the stages, as callers read it on their own threads.
  std::unique_ptr<Stages> stages_;
  const Status status_;
};

}  // namespace devknowledge::detail
