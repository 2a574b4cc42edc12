#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/detail/base/schema.hpp"
#include "devknowledge_wire.pb.h"

// Messages as models. A message has the same field names as its model.
namespace devknowledge::detail {

inline Duration duration_of(const wire::Time& time) {
  constexpr std::int64_t limit = 9'200'000'000;  // Nearly all that a Duration holds.
  return std::chrono::seconds(std::clamp<std::int64_t>(time.seconds(), -limit, limit)) +
         Duration(time.nanos());
}

// Each take() moves the strings out of a message that is about to be dropped. The accessors that
// are named as the fields are const, hence the cast.
inline void take(const std::string& from, std::string& to) {
  // An empty one may be protobuf's shared default.
  if (!from.empty()) to = std::move(const_cast<std::string&>(from));
}
inline void take(std::int32_t from, std::int32_t& to) { to = from; }
inline void take(double from, std::optional<double>& to) { to = from; }
inline void take(const wire::Time& from, Timestamp& to) { to = Timestamp(duration_of(from)); }
inline void take(std::int32_t from, DocumentView& to) {
  if (from >= 0 && from <= static_cast<int>(DocumentView::Content)) {
    to = static_cast<DocumentView>(from);
  }
}

template <class Wire, class Model>
void take(const google::protobuf::RepeatedPtrField<Wire>& from, std::vector<Model>& to);

template <class Wire, Message Model>
void take(const Wire& from, Model& to) {
#define DEVKNOWLEDGE_TAKE_FIELD(member, json_name) take(from.member(), to.member);
#define DEVKNOWLEDGE_TAKE_MODEL(Name)                   \
  if constexpr (std::is_same_v<Model, Name>) {          \
    DEVKNOWLEDGE_FIELDS_##Name(DEVKNOWLEDGE_TAKE_FIELD) \
  }
  DEVKNOWLEDGE_MODELS(DEVKNOWLEDGE_TAKE_MODEL)
#undef DEVKNOWLEDGE_TAKE_MODEL
#undef DEVKNOWLEDGE_TAKE_FIELD
  if constexpr (std::is_same_v<Model, DocumentChunk>) {
    if (from.score_case() != wire::Chunk::kRelevanceScore) to.relevance_score.reset();
  }
}

template <class Wire, class Model>
void take(const google::protobuf::RepeatedPtrField<Wire>& from, std::vector<Model>& to) {
  to.reserve(static_cast<std::size_t>(from.size()));
  for (const Wire& message : from) take(message, to.emplace_back());
}

inline void take(const wire::Document& from, std::vector<Document>& to) {
  take(from, to.emplace_back());
}
inline void take(const wire::DocumentsReply& from, std::vector<Document>& to) {
  take(from.documents(), to);
}
inline void take(const wire::AnswerReply& from, Answer& to) { take(from.answer(), to); }

}  // namespace devknowledge::detail
