#pragma once

#include <curl/curl.h>

#include <cstdlib>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace peer {

struct Page {
  std::string name, uri, content, description, data_source, title, update_time;
};

struct Hit {
  std::string parent, id, content;
  Page document;
  double score;
};

/// What a careful team would write for itself: one reused libcurl handle with HTTP/2 and gzip, and
/// nlohmann/json. Without `parse` it throws the bytes away, and is the floor for any client.
class HandWritten {
 public:
  HandWritten(std::string endpoint, const char* ca_file, const std::string& key, bool parse = true)
      : base_(std::move(endpoint) + "/v1/"),
        parse_(parse),
        headers_(curl_slist_append(nullptr, ("x-goog-api-key: " + key).c_str()),
                 curl_slist_free_all) {
    curl_easy_setopt(curl_.get(), CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl_.get(), CURLOPT_CAINFO, ca_file);
    curl_easy_setopt(curl_.get(), CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl_.get(), CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl_.get(), CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl_.get(), CURLOPT_USERAGENT, "hand-written (gzip)");
    curl_easy_setopt(curl_.get(), CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl_.get(), CURLOPT_WRITEDATA, this);
  }

  Page get(const std::string& name) {
    nlohmann::json reply = fetch(name + '?');
    return page_of(reply);
  }

  std::vector<Page> batch_get(const std::vector<std::string>& names) {
    std::string target = "documents:batchGet?";
    for (const std::string& name : names) target += "names=" + escape(name) + '&';
    nlohmann::json reply = fetch(target);
    std::vector<Page> pages;
    for (nlohmann::json& item : reply["documents"]) pages.push_back(page_of(item));
    return pages;
  }

  std::vector<Hit> search(const std::string& query, int hits) {
    nlohmann::json reply = fetch("documents:searchDocumentChunks?query=" + escape(query) +
                                 "&pageSize=" + std::to_string(hits) + '&');
    std::vector<Hit> results;
    for (nlohmann::json& item : reply["results"]) {
      results.push_back({take(item, "parent"), take(item, "id"), take(item, "content"),
                         page_of(item["document"]), item.value("relevanceScore", 0.0)});
    }
    return results;
  }

 private:
  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* user) {
    auto& self = *static_cast<HandWritten*>(user);
    if (self.parse_) self.body_.append(data, size);
    return size;
  }

  static std::string take(nlohmann::json& object, const char* key) {
    const auto found = object.find(key);
    return found == object.end() ? std::string() : std::move(found->get_ref<std::string&>());
  }

  static Page page_of(nlohmann::json& j) {
    return {take(j, "name"),       take(j, "uri"),   take(j, "content"),   take(j, "description"),
            take(j, "dataSource"), take(j, "title"), take(j, "updateTime")};
  }

  std::string escape(const std::string& text) {
    const std::unique_ptr<char, decltype(&curl_free)> escaped(
        curl_easy_escape(curl_.get(), text.c_str(), 0), curl_free);
    return escaped.get();
  }

  nlohmann::json fetch(const std::string& target) {
    body_.clear();
    curl_easy_setopt(curl_.get(), CURLOPT_URL, (base_ + target + "prettyPrint=false").c_str());
    const CURLcode code = curl_easy_perform(curl_.get());
    if (code != CURLE_OK) throw std::runtime_error(curl_easy_strerror(code));
    return parse_ ? nlohmann::json::parse(body_) : nlohmann::json();
  }

  std::string base_;
  bool parse_;
  std::string body_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace peer
