#include <cstdlib>

#include "commands.hpp"
#include "devknowledge/grpc.hpp"
#include "devknowledge/mcp.hpp"
#include "devknowledge/redis.hpp"
#include "devknowledge/sqlite.hpp"

namespace devknowledge::tool {
namespace {

Result<TransportFactory> transport_for(Protocol protocol) {
  if (protocol == Protocol::Rest) return rest_transport();
  if (protocol == Protocol::Mcp) return mcp_transport();
#if DEVKNOWLEDGE_TOOL_GRPC
  return grpc_transport();
#else
  return not_built("gRPC transport", "gRPC");
#endif
}

Result<std::shared_ptr<Store>> open_url([[maybe_unused]] const std::string& url) {
#if DEVKNOWLEDGE_TOOL_REDIS
  return open_redis_store(url);
#else
  return not_built("Redis store", "hiredis");
#endif
}

Result<std::shared_ptr<Store>> open_file([[maybe_unused]] const std::string& path) {
#if DEVKNOWLEDGE_TOOL_SQLITE
  return open_sqlite_store(path);
#else
  return not_built("SQLite store", "SQLite");
#endif
}

}  // namespace

Status not_built(const std::string& feature, const std::string& library) {
  return usage_error("This build has no " + feature + ". Install the development files of " +
                     library + " and build again.");
}

std::optional<QuotaLimits> Context::quota() const {
  if (!arguments.quota) return QuotaLimits();
  if (*arguments.quota == 0) return std::nullopt;
  return QuotaLimits{.documents = *arguments.quota, .search = *arguments.quota};
}

Result<std::string> Context::store_location() const {
  if (!arguments.store.empty()) return arguments.store;
  if (!DEVKNOWLEDGE_TOOL_SQLITE) return "none";
  for (const auto& [variable, below] : {std::pair("XDG_CACHE_HOME", ""), {"HOME", "/.cache"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder == '/') {
      return std::string(folder) + below + "/devknowledge/store.sqlite";
    }
  }
  return usage_error("There is no cache folder, as HOME is not set. Pass --store PATH or none.");
}

Result<std::shared_ptr<Store>> Context::open_store() const {
  const Result<std::string> location = store_location();
  if (!location) return location.status();
  if (*location == "none") return nullptr;
  const bool is_url = location->find("://") != std::string::npos;
  Result<std::shared_ptr<Store>> store = is_url ? open_url(*location) : open_file(*location);
  if (store) return store;
  // A file's errors must not pass for the service's in the exit code.
  const StatusCode code = store.status().code();
  return Status(
      is_url || code == StatusCode::InvalidArgument ? code : StatusCode::FailedPrecondition,
      store.status().message() + "\nChoose another with --store, or --store none.");
}

Result<Client> Context::connect() const {
  Result<TransportFactory> transport = transport_for(arguments.transport);
  if (!transport) return transport.status();
  Result<std::shared_ptr<Store>> store = open_store();
  if (!store) return store.status();
  const Client client({.endpoint = arguments.endpoint,
                       .transport = std::move(*transport),
                       .user_agent = "devknowledge-tool",
                       .quota = quota(),
                       .store = std::move(*store),
                       .observer = console});
  if (Status status = client.status(); !status.ok()) return status;
  return client;
}

CallOptions Context::call_options() const {
  CallOptions options;
  options.stop_token(stop.get_token());
  if (arguments.timeout) options.timeout(*arguments.timeout);
  if (arguments.refresh) options.cache(CacheMode::Refresh);
  return options;
}

}  // namespace devknowledge::tool
