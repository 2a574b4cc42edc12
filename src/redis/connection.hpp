#pragma once

#include <hiredis/hiredis.h>

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "socket.hpp"

namespace devknowledge::detail {

struct FreeRedisReply {
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
};
using RedisReply = std::unique_ptr<redisReply, FreeRedisReply>;

inline std::string_view text_of(const redisReply& reply) { return {reply.str, reply.len}; }

/// Commands that are sent together.
struct RedisPipeline {
  std::string bytes{};
  std::size_t count = 0;

  RedisPipeline& add(const std::vector<std::string_view>& words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string_view word : words) {
      starts.push_back(word.data());
      sizes.push_back(word.size());
    }
    char* command = nullptr;
    const auto size = redisFormatCommandArgv(&command, static_cast<int>(words.size()),
                                             starts.data(), sizes.data());
    if (size > 0) bytes.append(command, static_cast<std::size_t>(size));
    redisFreeCommand(command);
    ++count;
    return *this;
  }
};

/// A thread-safe connection that logs in, checks the stored format, and does both again on the call
/// after it has broken.
class RedisConnection {
 public:
  RedisConnection(RedisUrl url, RedisOptions options)
      : url_(std::move(url)),
        options_(std::move(options)),
        name_("The Redis store at " + excerpt(url_.address)) {}

  ~RedisConnection() {
    const NoSigpipe guard;
    // Closing TLS in a forked child would end the parent's session.
    if (forks_ != fork_count()) abandon(std::move(socket_));
    socket_.reset();
  }

  /// One round trip: a reply for each command, or the first error.
  Result<std::vector<RedisReply>> run(const RedisPipeline& pipeline) {
    if (forks_ != fork_count()) return inherited_store();
    const std::lock_guard lock(mutex_);
    const NoSigpipe guard;
    if (!socket_ || socket_->stale()) {
      if (Status status = connect(); !status.ok()) {
        socket_.reset();
        return status;
      }
    }
    auto replies = exchange(pipeline);
    // An error reply drops the connection too. The server may have become a replica, and a new
    // connection may reach the new primary.
    const bool full = replies.status().code() == StatusCode::ResourceExhausted;
    if (!replies && !full) socket_.reset();
    return replies;
  }

  Status garbled() const {
    return {StatusCode::DataLoss, name_ + " sent a reply that Redis would not send."};
  }

 private:
  Status connect() {
    socket_ = std::make_unique<RedisSocket>(name_);
    if (Status status = socket_->connect(url_, options_); !status.ok()) return status;
    RedisPipeline greeting;
    if (!url_.user.empty()) {
      greeting.add({"AUTH", url_.user, url_.password});
    } else if (!url_.password.empty()) {
      greeting.add({"AUTH", url_.password});
    }
    if (url_.database != 0) greeting.add({"SELECT", std::to_string(url_.database)});
    if (auto replies = exchange(greeting); !replies) return replies.status();
    return check_marker();
  }

  /// Marks an unused prefix as ours. A server that is out of memory refuses a script's SET unless
  /// the script has written already, and it always allows DEL. So the script deletes first.
  /// The second key is there only so that a cluster refuses the script now, as it would refuse the
  /// quota's keys later.
  Status check_marker() {
    constexpr std::string_view script = R"(
      local kind = redis.call('TYPE', KEYS[1]).ok
      if kind == 'none' then
        redis.call('DEL', KEYS[1])
        redis.call('SET', KEYS[1], ARGV[1])
      elseif kind ~= 'string' then
        return kind
      end
      return redis.call('GET', KEYS[1]))";
    const std::string ours = "devknowledge ";
    const auto replies = exchange(
        RedisPipeline().add({"EVAL", script, "2", options_.prefix + "format",
                             options_.prefix + "slots:", ours + std::to_string(store_format)}));
    if (!replies) return replies.status();
    const std::string_view marker = text_of(*replies->front());
    const auto format =
        marker.starts_with(ours) ? parse_integer(marker.substr(ours.size())) : std::nullopt;
    if (format) return check_format(name_, *format);
    return with_code_advice(
        {StatusCode::FailedPrecondition,
         name_ + " holds another program's data under \"" + excerpt(options_.prefix) +
             "\", which was left as it is. Choose another database."},
        "RedisOptions::prefix can also keep the two apart.");
  }

  Result<std::vector<RedisReply>> exchange(const RedisPipeline& pipeline) {
    const Instant deadline = after(std::chrono::steady_clock::now(), options_.timeout);
    if (Status status = socket_->send(pipeline.bytes, deadline); !status.ok()) return status;
    const std::unique_ptr<redisReader, decltype(&redisReaderFree)> reader(redisReaderCreate(),
                                                                          redisReaderFree);
    std::vector<RedisReply> replies;
    Status refused;
    while (replies.size() < pipeline.count) {
      void* reply = nullptr;
      if (redisReaderGetReply(reader.get(), &reply) != REDIS_OK) return garbled();
      if (reply != nullptr) {
        const redisReply& added = *replies.emplace_back(static_cast<redisReply*>(reply));
        if (refused.ok() && added.type == REDIS_REPLY_ERROR) refused = refusal(text_of(added));
        continue;
      }
      const Result<std::string_view> bytes = socket_->receive(deadline);
      if (!bytes) {
        // A server may say why before it hangs up. Replies still to come forbid keeping the socket.
        const bool explained = !refused.ok() && refused.code() != StatusCode::ResourceExhausted;
        return explained ? refused : bytes.status();
      }
      redisReaderFeed(reader.get(), bytes->data(), bytes->size());
    }
    if (!refused.ok()) return refused;
    return replies;
  }

  Status refusal(std::string_view text) const {
    // A server that does not know AUTH quotes its arguments, perhaps cut short.
    if (contains(text, "AUTH") || text.starts_with("WRONGPASS") ||
        contains(text, "invalid password")) {
      return {StatusCode::Unauthenticated,
              name_ + (url_.password.empty()
                           ? " needs a password. Give it as redis://[user]:password@host."
                           : " refused the user name or password in its URL.")};
    }
    if (text.starts_with("CROSSSLOT") || text.starts_with("MOVED") ||
        text.starts_with("CLUSTERDOWN")) {
      return {
          StatusCode::FailedPrecondition,
          name_ +
              " runs in cluster mode, which is not supported. Use a server with cluster mode off."};
    }
    const bool quotes_password = !url_.password.empty() && contains(text, url_.password);
    return {code_of_refusal(text),
            name_ + (quotes_password ? " refused a command." : " answered: " + excerpt(text))};
  }

  static StatusCode code_of_refusal(std::string_view text) {
    if (contains(text, "OOM ")) return StatusCode::ResourceExhausted;
    if (text.starts_with("NOPERM")) return StatusCode::PermissionDenied;
    if (text.starts_with("ERR")) return StatusCode::FailedPrecondition;
    return StatusCode::Unavailable;
  }

  const RedisUrl url_;
  const RedisOptions options_;
  const std::string name_;
  const unsigned forks_ = fork_count();
  std::mutex mutex_;
  std::unique_ptr<RedisSocket> socket_;
};

}  // namespace devknowledge::detail
