#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/detail/cache/memory_cache.hpp"
#include "devknowledge/detail/json/codec.hpp"

// Version 1 of a cached value in a Store: 16 hex digits of digest(), a space, and the JSON object
// that they are the digest of. The version is part of the store's key, so versions never meet.
namespace devknowledge::detail {

template <class T>
void write_stored_reply(const char* name, const T& reply, Shape shape, Json::Object& members) {
  members.push_back({name, encode(reply)});
  if (shape.fields == 0) return;
  members.push_back({"fields", MaskBits::to_mask<T>(shape.fields).to_string()});
}

/// `entry` holds one document, a search page, an answer or NOT_FOUND.
inline std::string encode_stored(const Cached& entry) {
  Json::Object members{{"key", entry.key}, {"fetched", format_timestamp(entry.fetched)}};
  if (!entry.value) {
    members.push_back({"notFound", entry.value.status().message()});
  } else if (const auto* page = std::get_if<SearchPage>(&*entry.value)) {
    write_stored_reply("search", *page, entry.shape, members);
  } else if (const auto* answer = std::get_if<Answer>(&*entry.value)) {
    write_stored_reply("answer", *answer, entry.shape, members);
  } else {
    members.push_back({"view", view_name(entry.shape.view)});
    write_stored_reply("document", std::get<std::vector<Document>>(*entry.value).front(),
                       entry.shape, members);
  }
  const std::string json = dump_json(std::move(members));
  return digest(json) + ' ' + json;
}

template <class T>
std::optional<Cached> read_stored_reply(const char* name, Json& json) {
  if (json[name].is_null()) return std::nullopt;
  Result<T> reply = Decoder::decode<T>(*json.find(name));
  const std::string& fields = json["fields"].text();
  const Result<FieldMask<T>> mask = fields.empty() ? FieldMask<T>() : FieldMask<T>::parse(fields);
  if (!reply || !mask) return std::nullopt;
  Cached entry{json["key"].text(), {.fields = MaskBits::of(*mask)}, Reply()};
  if constexpr (std::is_same_v<T, Document>) {
    if (reply->name != entry.key || json["view"].is_null()) return std::nullopt;
    const Result<DocumentView> view = Decoder::decode<DocumentView>(*json.find("view"));
    if (!view || *view == DocumentView::Unspecified) return std::nullopt;
    entry.shape.view = *view;
    std::get<std::vector<Document>>(*entry.value).push_back(std::move(*reply));
  } else {
    entry.value = Reply(std::move(*reply));
  }
  return entry;
}

/// Nothing if the value is damaged, or is not that of `key`.
inline std::optional<Cached> decode_stored(const std::string& key, std::string_view value) {
  if (value.size() < 17 || value.substr(0, 17) != digest(value.substr(17)) + ' ')
    return std::nullopt;
  Result<Json> json = parse_json(std::string(value.substr(17)));
  if (!json || (*json)["key"].text() != key) return std::nullopt;
  const std::optional<Timestamp> fetched = parse_timestamp((*json)["fetched"].text());
  std::optional<Cached> entry;
  if (key.starts_with("search ")) {
    entry = read_stored_reply<SearchPage>("search", *json);
  } else if (key.starts_with("answer ")) {
    entry = read_stored_reply<Answer>("answer", *json);
  } else if (const std::string& message = (*json)["notFound"].text(); !message.empty()) {
    entry = {
        key,
        {},
        Status(StatusCode::NotFound, message, {.origin = Origin::Service, .resource_name = key})};
  } else {
    entry = read_stored_reply<Document>("document", *json);
  }
  if (!entry || !fetched) return std::nullopt;
  entry->fetched = *fetched;
  return entry;
}

}  // namespace devknowledge::detail
