#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "devknowledge/models.hpp"
#include "devknowledge_wire.pb.h"

// Messages as models. Each take() moves the strings out.
namespace devknowledge::detail {

inline Duration duration_of(const wire::Time& time) {
  constexpr std::int64_t limit = 9'200'000'000;  // Nearly all that a Duration holds.
  return std::chrono::seconds(std::clamp<std::int64_t>(time.seconds(), -limit, limit)) +
         Duration(time.nanos());
}

inline Document take(wire::Document& from) {
  const bool known_view =
      from.view() >= 0 && from.view() <= static_cast<int>(DocumentView::Content);
  return {std::move(*from.mutable_name()),
          std::move(*from.mutable_uri()),
          std::move(*from.mutable_content()),
          std::move(*from.mutable_description()),
          std::move(*from.mutable_data_source()),
          std::move(*from.mutable_title()),
          Timestamp(duration_of(from.update_time())),
          known_view ? static_cast<DocumentView>(from.view()) : DocumentView::Unspecified,
          from.content_length_bytes()};
}

inline DocumentChunk take(wire::Chunk& from) {
  DocumentChunk chunk{std::move(*from.mutable_parent()), std::move(*from.mutable_id()),
                      std::move(*from.mutable_content())};
  if (from.has_document()) chunk.document = take(*from.mutable_document());
  if (from.score_case() == wire::Chunk::kRelevanceScore) {
    chunk.relevance_score = from.relevance_score();
  }
  return chunk;
}

inline Citation take(const wire::AnswerReply::Citation& from) {
  Citation citation{from.start_index(), from.end_index()};
  for (const auto& source : from.sources()) citation.sources.push_back({source.reference_index()});
  return citation;
}

inline AnswerReference take(wire::AnswerReply::Reference& from) {
  return {{take(*from.mutable_document_reference()->mutable_document_chunk())}};
}

template <class Message>
auto take_all(google::protobuf::RepeatedPtrField<Message>& from) {
  std::vector<decltype(take(from[0]))> models;
  models.reserve(static_cast<std::size_t>(from.size()));
  for (Message& message : from) models.push_back(take(message));
  return models;
}

inline std::vector<Document> take(wire::DocumentsReply& from) {
  return take_all(*from.mutable_documents());
}

inline SearchPage take(wire::SearchReply& from) {
  return {take_all(*from.mutable_results()), std::move(*from.mutable_next_page_token())};
}

inline Answer take(wire::AnswerReply& from) {
  wire::AnswerReply::Answer& answer = *from.mutable_answer();
  return {std::move(*answer.mutable_answer_text()), take_all(*answer.mutable_citations()),
          take_all(*answer.mutable_references())};
}

}  // namespace devknowledge::detail
