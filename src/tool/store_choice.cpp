#include "store_choice.hpp"

#include <filesystem>

#include "devknowledge/settings.hpp"
#include "devknowledge/sqlite.hpp"
#include "exit_code.hpp"
#include "platform/process.hpp"
#include "text/text.hpp"

namespace devknowledge::tool {
namespace {

bool holds(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

// Empty without a home.
std::string own_file() {
  const std::filesystem::path folder = own_cache_folder();
  return folder.empty() ? "" : to_text(folder / "store.sqlite");
}

// Such as "localhost:6379" or ":password@host".
bool is_url_without_scheme(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos || to_path(text).has_root_name()) return false;
  const bool has_port = text.find_first_not_of("0123456789/", colon + 1) == text.npos;
  return has_port || holds(text, "@") || text.starts_with("redis");
}

Status check_path(const std::string& setting, const std::string& path) {
  if (std::error_code ignored; std::filesystem::exists(to_path(path), ignored)) return {};
  if (is_url_without_scheme(path)) {
    return usage_error(setting + " takes a path, or a URL that starts with redis://.");
  }
  if (path.starts_with('~') || path.find_first_of("$\"`") != path.npos || path.starts_with('\'')) {
    return usage_error(setting +
                       " holds a quote, ~ or $ that no shell has expanded. Write the path out.");
  }
  return refuse_secret(setting, path, "a path or a URL");
}

}  // namespace

std::filesystem::path own_cache_folder() {
  std::filesystem::path folder = to_path(read_variable("XDG_CACHE_HOME"));
  if (!folder.has_root_directory()) folder = cache_folder();
  return folder.has_root_directory() ? folder / "devknowledge" : std::filesystem::path();
}

Result<StoreChoice> StoreChoice::of(const std::string& flag) {
  const std::string setting = flag.empty() ? "DEVKNOWLEDGE_STORE" : "--store";
  const std::string value = flag.empty() ? read_variable(setting.c_str()) : flag;
  if (value.empty()) {
    return DEVKNOWLEDGE_TOOL_SQLITE ? StoreChoice{Kind::Own, own_file()} : StoreChoice();
  }
  if (in_lower_case(value) == "none") return StoreChoice();
  if (Status status = refuse_placeholder(setting, value); !status.ok()) return status;
  if (holds(value, "://")) return StoreChoice{Kind::Redis, value};
  if (Status status = check_path(setting, value); !status.ok()) return status;
  return StoreChoice{Kind::File, value};
}

Result<std::shared_ptr<Store>> StoreChoice::open([[maybe_unused]] const RedisOptions& redis) const {
  if (kind == Kind::None) return nullptr;
  if (kind == Kind::Redis) {
#if DEVKNOWLEDGE_TOOL_REDIS
    return open_redis_store(location, redis);
#else
    return not_built("Redis store", "hiredis");
#endif
  }
  if (location.empty()) return usage_error("There is no cache folder, as HOME is not set.");
#if DEVKNOWLEDGE_TOOL_SQLITE
  return open_sqlite_store(to_path(location));
#else
  return not_built("SQLite store", "SQLite");
#endif
}

bool StoreChoice::is_mendable(const Status& error) const {
  const bool unreadable = error.code() == StatusCode::DataLoss || error.reason() == "NOT_A_STORE";
  return kind == Kind::Own && unreadable;
}

Status StoreChoice::remove_own_file() const {
  // The log goes first. Beside a new file, an old log would damage it again.
  for (const char* suffix : {"-wal", "-shm", ""}) {
    std::error_code error;
    std::filesystem::remove(to_path(location + suffix), error);
    if (!error) continue;
    return {StatusCode::FailedPrecondition,
            "Cannot remove " + location + suffix + ": " + error.message() + '.'};
  }
  return {};
}

}  // namespace devknowledge::tool
