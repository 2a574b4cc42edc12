#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/detail/json/read_reply.hpp"
#include "devknowledge/detail/mcp/session.hpp"
#include "devknowledge/mcp.hpp"

namespace devknowledge::detail {

/// Turns queries into calls of Google's three tools, and their results into models.
class McpTransport final : public Transport {
 public:
  McpTransport(Runtime& runtime, const Connection& connection, McpOptions options)
      : runtime_(runtime), session_(runtime, connection), options_(std::move(options)) {}

  Capabilities capabilities() const override {
    return {.name = "MCP",
            .filters = false,
            .paging = false,
            .views = false,
            .masks = false,
            .tools = true};
  }

  Pending send(const Attempt& attempt, std::function<void(Outcome)> done) override {
    auto task = std::make_unique<ToolTask>();
    task->headers = attempt.headers;
    task->timeout = attempt.timeout;
    task->on_bytes = attempt.on_progress;
    task->done = std::move(done);
    if (std::holds_alternative<ToolListQuery>(attempt.query)) {
      list_tools(*task, {});
    } else {
      task->route = route_of(attempt.query);
      task->asked.tool = task->route.tool;
      collect_texts(task->route.arguments, task->asked.texts);
      call_tool(*task);
    }
    return task;
  }

 private:
  using Reader = Result<Reply> (*)(Json& result);

  struct Route {
    std::string tool;
    Json arguments;
    Reader read;
  };

  struct ToolTask final : Operation {
    void finish(Result<Reply> reply) { std::exchange(done, nullptr)({std::move(reply), bytes}); }

    Headers headers;
    Duration timeout{};
    std::function<void(Outcome)> done;
    std::function<void(std::size_t)> on_bytes;
    std::size_t bytes = 0;
    Route route{};
    Asked asked;
    bool lacked_headers = false;  // The list of tools says which arguments need one.
    Status refusal;  // Of a call whose tool may not exist. The list of tools settles that.
    std::vector<Tool> tools;
    int pages = 0;
    Pending step;
  };

  static Route route_of(const Query& query) {
    if (const auto* documents = std::get_if<DocumentsQuery>(&query)) {
      return {"get_documents", Json::Object{{"names", encode(documents->names)}}, read_documents};
    }
    if (const auto* search = std::get_if<SearchQuery>(&query)) {
      return {"search_documents", Json::Object{{"query", search->text}}, read_search};
    }
    if (const auto* answer = std::get_if<AnswerQuery>(&query)) {
      return {"answer_query", Json::Object{{"query", answer->text}}, read_answer};
    }
    const auto& tool = std::get<ToolQuery>(query);
    Result<Json> arguments = parse_json(tool.arguments);
    return {tool.name, arguments ? std::move(*arguments) : Json::Object(), read_untyped};
  }

  void call_tool(ToolTask& task) {
    const Route& route = task.route;
    RpcRequest request{
        "tools/call", {{"name", route.tool}, {"arguments", route.arguments}}, task.headers};
    if (const auto marked = mirrored_.find(route.tool); marked != mirrored_.end()) {
      request.parameter_headers = marked->second.headers_for(route.arguments);
    }
    request.on_bytes = task.on_bytes;
    if (options_.on_progress) {
      request.params.push_back({"_meta", Json::Object{{"progressToken", ++progress_tokens_}}});
      request.on_notification = [this, &task](const Json& notice) {
        report(task.asked.tool, notice);
      };
    }
    task.step =
        session_.request(std::move(request), task.timeout,
                         [this, &task](Result<RpcReply> reply) { read_result(task, reply); });
  }

  void read_result(ToolTask& task, Result<RpcReply>& reply) {
    const Status status = check(task, reply);
    if (status.ok()) return task.finish(task.route.read(*reply->message.find("result")));
    if (!reply || !task.refusal.ok()) return task.finish(status);
    task.lacked_headers = reply->code() == RpcCode::HeaderMismatch;
    if (!task.lacked_headers && !may_lack_tool(*reply, status)) return task.finish(status);
    task.refusal = status;
    list_tools(task, {});
  }

  // The specification gives an unknown tool and bad arguments the same code.
  static bool may_lack_tool(const RpcReply& reply, const Status& status) {
    return status.code() == StatusCode::Unimplemented
               ? reply.http.status != 404 && status.details().origin != Origin::Gateway
               : status.code() == StatusCode::InvalidArgument &&
                     reply.code() == RpcCode::InvalidParams;
  }

  void list_tools(ToolTask& task, Json::Object params) {
    task.step = session_.request({"tools/list", std::move(params), task.headers}, task.timeout,
                                 [this, &task](Result<RpcReply> reply) { add_tools(task, reply); });
  }

  void add_tools(ToolTask& task, const Result<RpcReply>& reply) {
    constexpr int max_pages = 100;
    Status status = check(task, reply);
    if (status.ok() && reply->result()["tools"].as<Json::Array>() == nullptr) {
      status = bad_reply("is not a list of tools.");
    }
    if (++task.pages > max_pages) status = reply_over_limit("lists tools on over 100 pages.");
    if (!status.ok()) return task.finish(task.refusal.ok() ? status : task.refusal);
    for (const Json& tool : reply->result()["tools"].items()) {
      std::optional<MirroredArguments> marked = MirroredArguments::of(tool["inputSchema"]);
      if (!marked && session_.is_stateless()) continue;
      mirrored_.erase(tool["name"].text());
      if (marked && !marked->empty()) mirrored_.emplace(tool["name"].text(), std::move(*marked));
      task.tools.push_back(
          {tool["name"].text(), tool["description"].text(), text_or_empty(tool["inputSchema"])});
    }
    // A cursor is opaque: an empty one is still a cursor.
    if (const Json& cursor = reply->result()["nextCursor"]; !cursor.is_null()) {
      return list_tools(task, {{"cursor", cursor}});
    }
    if (task.lacked_headers && mirrored_.contains(task.route.tool)) return call_tool(task);
    if (!task.refusal.ok()) return task.finish(explain_refusal(task));
    task.finish(std::move(task.tools));
  }

  static Status explain_refusal(const ToolTask& task) {
    std::string offered;
    for (const Tool& tool : task.tools) {
      if (tool.name == task.asked.tool) return task.refusal;
      offered += (offered.empty() ? "" : ", ") + tool.name;
    }
    const Status absent(StatusCode::Unimplemented,
                        "The MCP server has no tool \"" + task.asked.tool + "\". It offers " +
                            (offered.empty() ? "none" : offered) + '.',
                        task.refusal.details());
    return with_code_advice(absent, "Client::call_tool() calls one by name.");
  }

  Status check(ToolTask& task, const Result<RpcReply>& reply) const {
    if (!reply) return reply.status();
    task.bytes += reply->http.wire_bytes;
    return status_of(*reply, task.asked, runtime_.clock().wall_time());
  }

  void report(const std::string& tool, const Json& notice) const {
    if (notice["method"].text() != "notifications/progress") return;
    const auto number = [](const Json& json) -> std::optional<double> {
      if (const auto* whole = json.as<std::int64_t>()) return static_cast<double>(*whole);
      return json.as<double>() != nullptr ? std::optional(*json.as<double>()) : std::nullopt;
    };
    const Json& params = notice["params"];
    contained("A progress callback", [&] {
      options_.on_progress({tool, number(params["progress"]).value_or(0), number(params["total"]),
                            params["message"].text()});
    });
  }

  static std::string text_or_empty(const Json& json) {
    return json.is_null() ? "" : dump_json(json);
  }

  /// A typed tool's output, which holds `member` unless it is "{}". The text block repeats it, and
  /// is parsed only for a server that sends nothing else.
  static Result<Json> output_of(Json& result, std::string_view member) {
    Result<Json> output = result["structuredContent"].is_null()
                              ? parse_json(text_of(result))
                              : Result<Json>(std::move(*result.find("structuredContent")));
    if (output && (output->as<Json::Object>() == nullptr ||
                   (!output->members().empty() && output->find(member) == nullptr))) {
      return bad_reply("of the tool has no \"" + std::string(member) + "\".");
    }
    return output;
  }

  static Result<Reply> read_documents(Json& result) {
    Result<Json> output = output_of(result, "documents");
    if (!output) return output.status();
    return read_member<std::vector<Document>>(*output, "documents");
  }

  static Result<Reply> read_search(Json& result) {
    Result<Json> output = output_of(result, "results");
    if (!output) return output.status();
    return read_as<SearchPage>(*output);
  }

  static Result<Reply> read_answer(Json& result) {
    Result<Json> output = output_of(result, "answerText");
    if (!output) return output.status();
    if (!(*output)["references"].items().empty()) {
      // The tool gives a name where the API gives a passage.
      for (Json& reference : *output->find("references")->as<Json::Array>()) {
        if (reference.text().empty()) continue;
        reference = encode(AnswerReference{{{.parent = reference.text()}}});
      }
    }
    return read_as<Answer>(*output);
  }

  static Result<Reply> read_untyped(Json& result) {
    return ToolResult{text_of(result), text_or_empty(result["structuredContent"])};
  }

  Runtime& runtime_;
  McpSession session_;
  const McpOptions options_;
  std::int64_t progress_tokens_ = 0;
  std::map<std::string, MirroredArguments> mirrored_;  // By tool.
};

}  // namespace devknowledge::detail
