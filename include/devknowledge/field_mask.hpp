#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "devknowledge/detail/mask_syntax.hpp"
#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {

/// The fields wanted in a Document, a SearchPage or an Answer. An empty mask asks for all of them.
/// Build one from the constants in devknowledge::fields; those of another reply do not compile.
template <class Reply>
class FieldMask {
 public:
  constexpr FieldMask() = default;
  /// The union of `parts`.
  constexpr FieldMask(std::initializer_list<FieldMask> parts) {
    for (const FieldMask part : parts) bits_ |= part.bits_;
  }

  /// Reads the nested, dotted or slashed form, in camelCase or snake_case. Paths start at the root
  /// of the reply: "title", "results.parent", "answer.answerText". An unknown field is
  /// INVALID_ARGUMENT, with a message that lists the choices.
  static Result<FieldMask> parse(std::string_view text) {
    const Result<std::uint32_t> bits = detail::MaskParser::parse(tree(), text);
    if (!bits) return bits.status();
    return from_bits(*bits);
  }

  /// The form for REST, such as "results(parent,content)".
  std::string to_string() const { return detail::render_nested(tree(), bits_); }
  /// The form for gRPC, such as "results.parent,next_page_token".
  std::string to_dotted() const { return detail::render_dotted(tree(), bits_); }

  constexpr bool empty() const { return bits_ == 0; }
  /// Clears the fields of `reply` that this mask leaves out.
  void apply(Reply& reply) const {
    if (!empty()) detail::keep_leaves(reply, bits_);
  }

  /// One bit for each scalar field, depth first in the order of the service's field numbers.
  /// @{
  constexpr std::uint32_t bits() const { return bits_; }
  static constexpr FieldMask from_bits(std::uint32_t bits) {
    FieldMask mask;
    mask.bits_ = bits;
    return mask;
  }
  /// @}

  /// The union of two masks.
  friend constexpr FieldMask operator|(FieldMask a, FieldMask b) { return {a, b}; }
  friend constexpr bool operator==(FieldMask a, FieldMask b) { return a.bits_ == b.bits_; }

 private:
  static detail::MaskNode tree() {
    if constexpr (std::is_same_v<Reply, Answer>) {
      return detail::mask_tree_inside<Answer>("answer");
    } else {
      return detail::mask_tree<Reply>();
    }
  }

  std::uint32_t bits_ = 0;
};

/// For get and batch_get alike: the client adds the batch's `documents(...)` itself.
using DocumentMask = FieldMask<Document>;
/// For search.
using SearchMask = FieldMask<SearchPage>;
/// For answer.
using AnswerMask = FieldMask<Answer>;

namespace detail {

/// The mask of a whole `Part` whose first leaf is bit `At`.
template <class Reply, class Part, unsigned At>
struct Fields : FieldMask<Reply> {
  constexpr Fields() : FieldMask<Reply>(leaf(0, leaf_count<Part>())) {}

 protected:
  static constexpr FieldMask<Reply> leaf(unsigned offset, unsigned count = 1) {
    return FieldMask<Reply>::from_bits(leaf_bits(At + offset, count));
  }
};

template <class Reply, unsigned At>
struct DocumentFields : Fields<Reply, Document, At> {
  FieldMask<Reply> name = this->leaf(0);
  FieldMask<Reply> uri = this->leaf(1);
  FieldMask<Reply> content = this->leaf(2);
  FieldMask<Reply> description = this->leaf(3);
  FieldMask<Reply> data_source = this->leaf(4);
  FieldMask<Reply> title = this->leaf(5);
  FieldMask<Reply> update_time = this->leaf(6);
  FieldMask<Reply> view = this->leaf(7);
  FieldMask<Reply> content_length_bytes = this->leaf(8);
};

template <class Reply, unsigned At>
struct ChunkFields : Fields<Reply, DocumentChunk, At> {
  FieldMask<Reply> parent = this->leaf(0);
  FieldMask<Reply> id = this->leaf(1);
  FieldMask<Reply> content = this->leaf(2);
  DocumentFields<Reply, At + 3> document{};
  FieldMask<Reply> relevance_score = this->leaf(3 + leaf_count<Document>());
};

struct SearchFields : Fields<SearchPage, SearchPage, 0> {
  ChunkFields<SearchPage, 0> results{};
  SearchMask next_page_token = leaf(leaf_count<DocumentChunk>());
};

struct CitationFields : Fields<Answer, Citation, 1> {
  AnswerMask start_index = leaf(0);
  AnswerMask end_index = leaf(1);
  AnswerMask sources = leaf(2);
};

struct AnswerFields : Fields<Answer, Answer, 0> {
  AnswerMask text = leaf(0);
  CitationFields citations{};
  ChunkFields<Answer, 1 + leaf_count<Citation>()> references{};
};

}  // namespace detail

/// Every field as a mask, named as in the models. A field with children selects them all.
namespace fields {

/// For example `fields::document.title`.
inline constexpr detail::DocumentFields<Document, 0> document{};
/// For example `fields::search.results.parent` or `fields::search.results.document.title`.
inline constexpr detail::SearchFields search{};
/// For example `fields::answer.text` or `fields::answer.references.parent`.
inline constexpr detail::AnswerFields answer{};

}  // namespace fields
}  // namespace devknowledge
