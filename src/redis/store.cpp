#include <unordered_set>

#include "connection.hpp"
#include "devknowledge/redis.hpp"

namespace devknowledge {
namespace detail {
namespace {

// KEYS has the slots and the pause of each window; ARGV the action, the ticket, and the limit and
// hold of each window. Returns three numbers a window. A server that is out of memory lets a
// script add data only after it has written, so the first write is a removal, which is always
// allowed. A full cache then does not stop the quota.
constexpr std::string_view quota_script = R"(
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local action, ticket, states, open = ARGV[1], ARGV[2], {}, true
local function frees_in(slots, rank)
  return (redis.call('ZRANGE', slots, rank, rank, 'WITHSCORES')[2] or now) - now
end
for i = 1, #KEYS, 2 do
  redis.call('ZREMRANGEBYSCORE', KEYS[i], '-inf', now)
  local used, limit = redis.call('ZCARD', KEYS[i]), tonumber(ARGV[i + 2])
  local paused = redis.call('PTTL', KEYS[i + 1])
  table.insert(states, used)
  table.insert(states, frees_in(KEYS[i], math.max(used - limit, 0)))
  table.insert(states, paused)
  open = open and used < limit and paused <= 0
  if action == 'pause' and tonumber(ARGV[i + 3]) > math.max(paused, 0) then
    redis.call('SET', KEYS[i + 1], '', 'PX', ARGV[i + 3])
  end
end
if action == 'settle' or (action == 'reserve' and open) then
  for i = 1, #KEYS, 2 do
    redis.call('ZADD', KEYS[i], now + ARGV[i + 3], ticket)
    redis.call('PEXPIRE', KEYS[i], frees_in(KEYS[i], -1))
  end
end
return states)";

class RedisStore final : public Store {
 public:
  RedisStore(RedisUrl url, RedisOptions options)
      : prefix_(options.prefix), connection_(std::move(url), std::move(options)) {}

  Status open() { return connection_.run({}).status(); }

  Result<std::vector<std::optional<std::string>>> get(std::span<const std::string> keys) override {
    // Unlike GET, MGET takes a key of the wrong type for a missing one.
    RedisPipeline pipeline;
    for (const std::string& key : keys) pipeline.add({"MGET", cache_key(key)});
    const auto replies = connection_.run(pipeline);
    if (!replies) return replies.status();
    std::vector<std::optional<std::string>> values;
    for (const RedisReply& reply : *replies) {
      if (reply->elements != 1) return connection_.garbled();
      std::optional<std::string>& value = values.emplace_back();
      if (reply->element[0]->type == REDIS_REPLY_STRING) value = text_of(*reply->element[0]);
    }
    return values;
  }

  Status put(std::span<const StoreEntry> entries) override {
    RedisPipeline pipeline;
    for (const StoreEntry& entry : entries) {
      if (const std::int64_t lifetime = to_milliseconds(entry.lifetime); lifetime > 0) {
        pipeline.add({"SET", cache_key(entry.key), entry.value, "PX", std::to_string(lifetime)});
      } else {
        pipeline.add({"DEL", cache_key(entry.key)});
      }
    }
    return connection_.run(pipeline).status();
  }

  Status erase(std::span<const std::string> keys) override {
    RedisPipeline pipeline;
    for (const std::string& key : keys) pipeline.add({"DEL", cache_key(key)});
    return connection_.run(pipeline).status();
  }

  Result<StoreSize> size() override {
    const auto lengths = for_each_entry("STRLEN");
    if (!lengths) return lengths.status();
    StoreSize size{.entries = lengths->size()};
    for (const long long length : *lengths) size.bytes += static_cast<std::uint64_t>(length);
    return size;
  }

  Status clear() override { return for_each_entry("DEL").status(); }

  Result<std::vector<WindowState>> reserve(std::span<const QuotaWindow> windows,
                                           const std::string& ticket) override {
    return quota("reserve", windows, ticket);
  }

  Status settle(std::span<const QuotaWindow> windows, const std::string& ticket) override {
    return quota("settle", windows, ticket).status();
  }

  Status pause(const std::string& key, Duration duration) override {
    const QuotaWindow window{.key = key, .hold = duration};
    return quota("pause", {&window, 1}, "").status();
  }

  Result<std::vector<WindowState>> inspect(std::span<const QuotaWindow> windows) override {
    return quota("inspect", windows, "");
  }

 private:
  std::string cache_key(const std::string& key) const { return prefix_ + "cache:" + key; }

  Result<std::vector<WindowState>> quota(const char* action, std::span<const QuotaWindow> windows,
                                         const std::string& ticket) {
    std::vector<std::string> words{"EVAL", std::string(quota_script),
                                   std::to_string(2 * windows.size())};
    for (const QuotaWindow& window : windows) {
      words.push_back(prefix_ + "slots:" + window.key);
      words.push_back(prefix_ + "pause:" + window.key);
    }
    words.insert(words.end(), {action, ticket});
    for (const QuotaWindow& window : windows) {
      words.push_back(std::to_string(window.limit));
      words.push_back(std::to_string(to_milliseconds(window.hold)));
    }
    const auto replies = connection_.run(RedisPipeline().add({words.begin(), words.end()}));
    if (!replies) return replies.status();
    const redisReply& numbers = *replies->front();
    if (numbers.elements != 3 * windows.size()) return connection_.garbled();
    std::vector<WindowState> states;
    for (std::size_t i = 0; i < numbers.elements; i += 3) {
      states.push_back({static_cast<int>(numbers.element[i]->integer),
                        from_milliseconds(numbers.element[i + 1]->integer),
                        from_milliseconds(numbers.element[i + 2]->integer)});
    }
    return states;
  }

  /// Runs `command` once on each cached entry, a page at a time, and returns its answers.
  Result<std::vector<long long>> for_each_entry(std::string_view command) {
    std::string pattern;
    // The prefix may hold characters that a pattern treats specially, so all are escaped.
    for (const char c : cache_key("")) pattern += {'\\', c};
    pattern += '*';
    std::vector<long long> answers;
    std::unordered_set<std::string> seen;  // A scan may give a key twice.
    std::string cursor = "0";
    do {
      const auto page =
          connection_.run(RedisPipeline().add({"SCAN", cursor, "MATCH", pattern, "COUNT", "1000"}));
      if (!page) return page.status();
      if (page->front()->elements != 2) return connection_.garbled();
      cursor = text_of(*page->front()->element[0]);
      const redisReply& keys = *page->front()->element[1];
      RedisPipeline pipeline;
      for (const redisReply* key : std::span(keys.element, keys.elements)) {
        if (seen.emplace(text_of(*key)).second) pipeline.add({command, text_of(*key)});
      }
      const auto replies = connection_.run(pipeline);
      if (!replies) return replies.status();
      for (const RedisReply& reply : *replies) answers.push_back(reply->integer);
    } while (cursor != "0");
    return answers;
  }

  const std::string prefix_;
  RedisConnection connection_;
};

}  // namespace
}  // namespace detail

Result<std::shared_ptr<Store>> open_redis_store(const std::string& url, RedisOptions options) {
  if (options.timeout <= Duration::zero()) {
    return detail::invalid("RedisOptions::timeout must be more than zero.");
  }
  // With no prefix, clear() would remove another program's "cache:" keys.
  if (options.prefix.empty()) return detail::invalid("RedisOptions::prefix cannot be empty.");
  Result<detail::RedisUrl> parsed = detail::parse_redis_url(url);
  if (!parsed) return parsed.status();
  if (options.ca_file.empty()) options.ca_file = parsed->ca_file;
  if (options.client_certificate_file.empty()) {
    options.client_certificate_file = parsed->client_certificate_file;
  }
  auto store = std::make_shared<detail::RedisStore>(std::move(*parsed), options);
  if (!options.connect_at_open) return store;
  if (Status status = store->open(); !status.ok()) return status;
  return store;
}

}  // namespace devknowledge
