#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "devknowledge/detail/http/error_reply.hpp"
#include "devknowledge/detail/http/url.hpp"
#include "devknowledge/detail/json/codec.hpp"
#include "devknowledge/detail/json/read_reply.hpp"
#include "devknowledge/transport.hpp"

namespace devknowledge::detail {

class RestTransport final : public Transport {
 public:
  RestTransport(Runtime& runtime, const Connection& connection)
      : runtime_(runtime),
        base_(connection.endpoint +
              (connection.api_version == ApiVersion::V1 ? "/v1" : "/v1alpha")) {}

  Capabilities capabilities() const override { return {.name = "REST", .names_in_url = true}; }

  Pending send(const Attempt& attempt, std::function<void(Outcome)> done) override {
    Route route = route_of(attempt.query);
    route.parameters.emplace_back("prettyPrint", "false");
    HttpRequest request{base_ + route.path + '?' + form_encode(route.parameters), attempt.headers,
                        std::move(route.body)};
    if (attempt.on_progress) {
      request.on_progress = [report = attempt.on_progress](const HttpResponse& response) {
        report(response.body.size());
      };
    }
    if (request.body) request.headers.emplace_back("content-type", "application/json");
    return runtime_.fetch(std::move(request), [this, read = route.read, done = std::move(done)](
                                                  Result<HttpResponse> response) {
      if (!response) return done({response.status()});
      done({interpret(*response, read), response->wire_bytes});
    });
  }

 private:
  using Reader = Result<Reply> (*)(Json& body);

  struct Route {
    std::string path;
    Headers parameters;
    Reader read;
    std::optional<std::string> body{};
  };

  static Route route_of(const Query& query) {
    if (const auto* documents = std::get_if<DocumentsQuery>(&query)) return route_of(*documents);
    if (const auto* search = std::get_if<SearchQuery>(&query)) {
      return {"/documents:searchDocumentChunks",
              {{"query", search->text},
               {"filter", search->filter},
               {"pageSize", search->page_size > 0 ? std::to_string(search->page_size) : ""},
               {"pageToken", search->page_token},
               {"fields", search->fields.empty() ? "" : search->fields.to_string()}},
              read_search};
    }
    const auto& answer = std::get<AnswerQuery>(query);
    Json::Object body{{"query", answer.text}};
    if (!answer.filter.empty()) body.push_back({"filter", answer.filter});
    return {":answerQuery",
            {{"fields", answer.fields.to_string()}},
            [](Json& json) { return read_member<Answer>(json, "answer"); },
            dump_json(std::move(body))};
  }

  static Route route_of(const DocumentsQuery& query) {
    Headers parameters;
    if (query.view != DocumentView::Unspecified) {
      parameters.emplace_back("view", view_name(query.view));
    }
    const std::string mask = query.fields.empty() ? "" : query.fields.to_string();
    if (query.names.size() == 1) {
      parameters.emplace_back("fields", mask);
      return {escape_path(query.names.front()), std::move(parameters), read_document};
    }
    if (!mask.empty()) parameters.emplace_back("fields", "documents(" + mask + ')');
    for (const std::string& name : query.names) parameters.emplace_back("names", name);
    return {"/documents:batchGet", std::move(parameters),
            [](Json& json) { return read_member<std::vector<Document>>(json, "documents"); }};
  }

  static std::string escape_path(std::string_view name) {
    std::string path;
    for (std::size_t start = 0; start <= name.size();) {
      const std::string_view segment = name.substr(start, name.find('/', start) - start);
      path += '/' + url_escape(segment);
      start += segment.size() + 1;
    }
    return path;
  }

  Result<Reply> interpret(const HttpResponse& response, Reader read) const {
    if (response.status / 100 != 2) return read_http_error(response, runtime_.clock().wall_time());
    Result<Json> body = parse_json(response.body);
    if (!body) return body.status();
    if (holds_error(*body)) return read_http_error(response, runtime_.clock().wall_time());
    if (body->as<Json::Object>() == nullptr) return bad_reply("is not a JSON object.");
    return read(*body);
  }

  static Result<Reply> read_document(Json& json) {
    Json list = Json::Array();
    list.as<Json::Array>()->push_back(std::move(json));
    return read_as<std::vector<Document>>(list);
  }

  // "{}" is a search without hits, but some other server's JSON is not.
  static Result<Reply> read_search(Json& json) {
    if (!json.members().empty() && !json.find("results") && !json.find("nextPageToken")) {
      return bad_reply("is not a page of search results.");
    }
    return read_as<SearchPage>(json);
  }

  Runtime& runtime_;
  const std::string base_;
};

}  // namespace devknowledge::detail
