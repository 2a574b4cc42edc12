#include "commands.hpp"
#include "devknowledge/grpc.hpp"
#include "devknowledge/mcp.hpp"
#include "mcp_server/agent_tools.hpp"
#include "variables.hpp"

namespace devknowledge::tool {
namespace {

CacheOptions cache_for(Command command) {
  constexpr std::chrono::days kept(30);
  // Little memory, since a machine may run many servers, and the store is nearly as fast.
  return {.max_bytes = std::size_t{8} << 20U,
          .serve_stale_for = command == Command::Mcp ? kept : Duration(),
          .keep_expired_for = kept};
}

Result<TransportFactory> transport_for(Protocol protocol) {
  if (protocol == Protocol::Rest) return rest_transport();
  if (protocol == Protocol::Mcp) return mcp_transport();
#if DEVKNOWLEDGE_TOOL_GRPC
  return grpc_transport();
#else
  return not_built("gRPC transport", "gRPC");
#endif
}

}  // namespace

Status store_error(const StoreChoice& choice, const Status& status) {
  // A file's errors must not pass for the service's in the exit code.
  const bool keeps_code =
      choice.kind == StoreChoice::Kind::Redis || status.code() == StatusCode::InvalidArgument;
  const char* advice = choice.is_mendable(status) ? "To mend it, run: devknowledge cache clear"
                                                  : "Choose another with --store, or --store none.";
  return {keeps_code ? status.code() : StatusCode::FailedPrecondition,
          status.user_message() + ' ' + advice};
}

std::optional<QuotaLimits> Context::quota() const {
  if (arguments.quota == 0) return std::nullopt;
  QuotaLimits limits{.headroom = !arguments.burst};
  limits.documents = arguments.quota.value_or(limits.documents);
  limits.search = arguments.quota.value_or(limits.search);
  return limits;
}

Result<std::shared_ptr<Store>> Context::open_store() const {
  const Result<StoreChoice> choice = StoreChoice::of(arguments.store);
  if (!choice) return choice.status();
  Result<std::shared_ptr<Store>> store = choice->open();
  if (store) return store;
  // A server outlives an outage of Redis, and an agent whose server has ended has no tools.
  const bool is_down =
      choice->kind == StoreChoice::Kind::Redis && classify(store.status()) != Retry::No;
  if (is_down && arguments.command == Command::Mcp) {
    console->on_store_error({store.status().code(),
                             store.status().user_message() + " It will be used when it returns."});
    return choice->open({.connect_at_open = false});
  }
  const Status error = store_error(*choice, store.status());
  if (choice->kind != StoreChoice::Kind::Own) return error;
  console->on_store_error(error);
  return nullptr;
}

Result<Client> Context::connect() const {
  if (!arguments.mirror.empty()) return open_mirror(*this);
  if (Status status = check_network_variables(); !status.ok()) return status;
  Result<TransportFactory> transport = transport_for(arguments.transport);
  if (!transport) return transport.status();
  Result<std::shared_ptr<Store>> store = open_store();
  if (!store) return store.status();
  const Client client({.endpoint = arguments.endpoint,
                       .transport = std::move(*transport),
                       .user_agent = "devknowledge-tool",
                       .quota = quota(),
                       .cache = cache_for(arguments.command),
                       .store = std::move(*store),
                       .observer = console});
  if (Status status = client.status(); !status.ok()) return status;
  if (client.anonymous() && !arguments.offline) console->say_anonymous();
  return client;
}

Result<Filter> Context::filter() const {
  const Result<Filter> sources = mcp_server::sources_filter(arguments.sources);
  if (sources) return Filter(arguments.filter) && *sources;
  return usage_error("--source takes a site or a path, such as web.dev/articles. " +
                     sources.status().message());
}

CallOptions Context::call_options() const {
  CallOptions options;
  options.stop_token(stop.get_token());
  if (arguments.timeout) options.timeout(*arguments.timeout);
  if (arguments.refresh) options.cache(CacheMode::Refresh);
  if (arguments.offline) options.cache(CacheMode::Offline);
  return options;
}

Result<mirror::Form> Context::form() const {
  const Result<DocumentMask> mask = DocumentMask::parse(arguments.fields);
  if (!mask) return mask.status();
  return mirror::Form{arguments.format != Format::Text, arguments.frontmatter, arguments.view,
                      *mask};
}

void Context::say_age(Duration age, const std::string& subject) const {
  if (arguments.offline) {
    console->note("devknowledge: " + one_line(subject) + " is " + copy_of_age(age) + '.');
  }
}

}  // namespace devknowledge::tool
