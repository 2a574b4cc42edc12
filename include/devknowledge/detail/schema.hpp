#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "devknowledge/models.hpp"

// The one list of the models' fields. JSON, masks and the cache's sizes all follow from it.
namespace devknowledge::detail {

/// Calls `visit(json_name, member_pointer)` for each field of T, in the order of field numbers.
template <class T, class Visit>
constexpr void for_each_field(Visit&& visit) {
  if constexpr (std::is_same_v<T, Document>) {
    visit("name", &T::name);
    visit("uri", &T::uri);
    visit("content", &T::content);
    visit("description", &T::description);
    visit("dataSource", &T::data_source);
    visit("title", &T::title);
    visit("updateTime", &T::update_time);
    visit("view", &T::view);
    visit("contentLengthBytes", &T::content_length_bytes);
  } else if constexpr (std::is_same_v<T, DocumentChunk>) {
    visit("parent", &T::parent);
    visit("id", &T::id);
    visit("content", &T::content);
    visit("document", &T::document);
    visit("relevanceScore", &T::relevance_score);
  } else if constexpr (std::is_same_v<T, SearchPage>) {
    visit("results", &T::results);
    visit("nextPageToken", &T::next_page_token);
  } else if constexpr (std::is_same_v<T, Answer>) {
    visit("answerText", &T::text);
    visit("citations", &T::citations);
    visit("references", &T::references);
  } else if constexpr (std::is_same_v<T, Citation>) {
    visit("startIndex", &T::start_index);
    visit("endIndex", &T::end_index);
    visit("sources", &T::sources);
  } else if constexpr (std::is_same_v<T, CitationSource>) {
    visit("referenceIndex", &T::reference_index);
  } else if constexpr (std::is_same_v<T, AnswerReference>) {
    visit("documentReference", &T::document_reference);
  } else {
    static_assert(std::is_same_v<T, DocumentReference>);
    visit("documentChunk", &T::document_chunk);
  }
}

template <class T, class... Choices>
inline constexpr bool is_any = (std::is_same_v<T, Choices> || ...);

template <class T>
concept Message = is_any<T, Document, DocumentChunk, SearchPage, Answer, Citation, CitationSource,
                         AnswerReference, DocumentReference>;

template <class T>
inline constexpr bool is_list = false;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;

/// The number of scalar fields at or below T. A mask has one bit for each, in the order above.
template <class T>
constexpr unsigned leaf_count() {
  if constexpr (is_list<T>) {
    return leaf_count<typename T::value_type>();
  } else if constexpr (Message<T>) {
    unsigned count = 0;
    for_each_field<T>([&]<class V>(std::string_view, V T::*) { count += leaf_count<V>(); });
    return count;
  } else {
    return 1;
  }
}

constexpr std::uint32_t leaf_bits(unsigned first, unsigned count) {
  return ((1U << count) - 1) << first;
}

/// Clears each field whose bit is not set.
template <class T>
void keep_leaves(T& value, std::uint32_t bits) {
  if ((bits & leaf_bits(0, leaf_count<T>())) == 0) {
    value = T();
    return;
  }
  if constexpr (is_list<T>) {
    for (auto& item : value) keep_leaves(item, bits);
  } else if constexpr (Message<T>) {
    for_each_field<T>([&]<class V>(std::string_view, V T::*member) {
      keep_leaves(value.*member, bits);
      bits >>= leaf_count<V>();
    });
  }
}

/// About how much memory `value` owns beyond its own size.
template <class T>
std::size_t heap_size(const T& value) {
  constexpr std::size_t allocation = 16;
  std::size_t size = 0;
  if constexpr (std::is_same_v<T, std::string>) {
    size = value.size() + allocation;
  } else if constexpr (is_list<T>) {
    for (const auto& item : value) size += sizeof(item) + heap_size(item);
  } else if constexpr (Message<T>) {
    for_each_field<T>([&](std::string_view, auto member) { size += heap_size(value.*member); });
  }
  return size;
}

}  // namespace devknowledge::detail
