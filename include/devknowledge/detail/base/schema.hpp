#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "devknowledge/models.hpp"

// The one list of the models' fields, in the order of the service's field numbers. JSON, masks,
// gRPC and the cache's sizes all follow from it. It is made of macros because the constants in
// devknowledge::fields need the members' names, which no template can produce.
// clang-format off
#define DEVKNOWLEDGE_FIELDS_Document(FIELD) \
  FIELD(name, "name")                       \
  FIELD(uri, "uri")                         \
  FIELD(content, "content")                 \
  FIELD(description, "description")         \
  FIELD(data_source, "dataSource")          \
  FIELD(title, "title")                     \
  FIELD(update_time, "updateTime")          \
  FIELD(view, "view")                       \
  FIELD(content_length_bytes, "contentLengthBytes")
#define DEVKNOWLEDGE_FIELDS_DocumentChunk(FIELD) \
  FIELD(parent, "parent")                        \
  FIELD(id, "id")                                \
  FIELD(content, "content")                      \
  FIELD(document, "document")                    \
  FIELD(relevance_score, "relevanceScore")
#define DEVKNOWLEDGE_FIELDS_SearchPage(FIELD) \
  FIELD(results, "results")                   \
  FIELD(next_page_token, "nextPageToken")
#define DEVKNOWLEDGE_FIELDS_Answer(FIELD) \
  FIELD(text, "answerText")               \
  FIELD(citations, "citations")           \
  FIELD(references, "references")
#define DEVKNOWLEDGE_FIELDS_Citation(FIELD) \
  FIELD(start_index, "startIndex")          \
  FIELD(end_index, "endIndex")              \
  FIELD(sources, "sources")
#define DEVKNOWLEDGE_FIELDS_CitationSource(FIELD) FIELD(reference_index, "referenceIndex")
#define DEVKNOWLEDGE_FIELDS_AnswerReference(FIELD) FIELD(document_reference, "documentReference")
#define DEVKNOWLEDGE_FIELDS_DocumentReference(FIELD) FIELD(document_chunk, "documentChunk")

#define DEVKNOWLEDGE_MODELS(MODEL)                                                  \
  MODEL(Document) MODEL(DocumentChunk) MODEL(SearchPage) MODEL(CitationSource) \
  MODEL(Citation) MODEL(DocumentReference) MODEL(AnswerReference) MODEL(Answer)
// clang-format on

namespace devknowledge::detail {

/// Calls `visit(json_name, member_pointer)` for each field of T.
template <class T, class Visit>
constexpr void for_each_field(Visit&& visit) {
#define DEVKNOWLEDGE_VISIT_FIELD(member, json_name) visit(json_name, &T::member);
#define DEVKNOWLEDGE_VISIT_MODEL(Model)                   \
  if constexpr (std::is_same_v<T, Model>) {               \
    DEVKNOWLEDGE_FIELDS_##Model(DEVKNOWLEDGE_VISIT_FIELD) \
  }
  DEVKNOWLEDGE_MODELS(DEVKNOWLEDGE_VISIT_MODEL)
#undef DEVKNOWLEDGE_VISIT_MODEL
#undef DEVKNOWLEDGE_VISIT_FIELD
}

#define DEVKNOWLEDGE_OR_IS(Model) , std::is_same<T, Model>
template <class T>
concept Message = std::disjunction_v<std::false_type DEVKNOWLEDGE_MODELS(DEVKNOWLEDGE_OR_IS)>;
#undef DEVKNOWLEDGE_OR_IS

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

/// The number of scalar fields of T that come before `member`.
template <class T, class Wanted>
constexpr unsigned leaves_before(Wanted T::*member) {
  unsigned count = 0;
  bool found = false;
  for_each_field<T>([&]<class V>(std::string_view, V T::*each) {
    if constexpr (std::is_same_v<V, Wanted>) found = found || each == member;
    if (!found) count += leaf_count<V>();
  });
  return count;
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
    size = value.capacity() + allocation;
  } else if constexpr (is_list<T>) {
    size = value.capacity() * sizeof(typename T::value_type);
    for (const auto& item : value) size += heap_size(item);
  } else if constexpr (Message<T>) {
    for_each_field<T>([&](std::string_view, auto member) { size += heap_size(value.*member); });
  }
  return size;
}

}  // namespace devknowledge::detail
