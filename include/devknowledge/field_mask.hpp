#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "devknowledge/detail/base/mask_syntax.hpp"
#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {

template <class Reply>
class FieldMask;

namespace detail {

/// A mask as one bit for each scalar field, depth first in the order of the service's field
/// numbers.
struct MaskBits {
  template <class Reply>
  static constexpr std::uint32_t of(FieldMask<Reply> mask) {
    return mask.bits_;
  }
  template <class Reply>
  static constexpr FieldMask<Reply> to_mask(std::uint32_t bits) {
    FieldMask<Reply> mask;
    mask.bits_ = bits;
    return mask;
  }
};

}  // namespace detail

/// The fields wanted in a Document, a SearchPage or an Answer. An empty mask asks for all of them.
/// Build one from the constants in devknowledge::fields; those of another reply do not compile.
template <class Reply>
class FieldMask {
 public:
  constexpr FieldMask() = default;
  /// The union of `parts`. It asks for all fields if any of them does, as an empty one does.
  constexpr FieldMask(std::initializer_list<FieldMask> parts) {
    bool all = false;
    for (const FieldMask part : parts) {
      bits_ |= part.bits_;
      all = all || part.empty();
    }
    if (all) bits_ = 0;
  }

  /// Reads the nested, dotted or slashed form, in camelCase or snake_case. Paths start at the root
  /// of the reply: "title", "results.parent", "answer.answerText". An unknown field is
  /// INVALID_ARGUMENT, with a message that lists the choices.
  static Result<FieldMask> parse(std::string_view text) {
    const Result<std::uint32_t> bits = detail::MaskParser::parse(tree(), text);
    if (!bits) return bits.status();
    return detail::MaskBits::to_mask<Reply>(*bits);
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

  /// The union of two masks.
  friend constexpr FieldMask operator|(FieldMask a, FieldMask b) { return {a, b}; }
  friend constexpr bool operator==(FieldMask a, FieldMask b) { return a.bits_ == b.bits_; }

 private:
  friend struct detail::MaskBits;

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

/// The mask of a whole `Model` inside a `Reply`, with a member for the mask of each of its fields.
template <class Reply, class Model>
struct Fields;

/// The mask of a field of type T, whose bits start at `first`.
template <class Reply, class T>
constexpr auto mask_at(unsigned first) {
  if constexpr (is_list<T>) {
    return mask_at<Reply, typename T::value_type>(first);
  } else if constexpr (leaf_count<T>() == 1) {
    return MaskBits::to_mask<Reply>(leaf_bits(first, 1));
  } else if constexpr (std::is_same_v<T, AnswerReference>) {
    // It only wraps a chunk, so `references.parent` spares the reader two steps.
    return mask_at<Reply, DocumentChunk>(first);
  } else {
    return Fields<Reply, T>(first);
  }
}

template <class Reply, class Model, class T>
constexpr auto mask_of(T Model::*member, unsigned models_first) {
  return mask_at<Reply, T>(models_first + leaves_before(member));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define DEVKNOWLEDGE_FIELD_MASK(member, json_name) \
  decltype(mask_of<Reply>(&Self::member, 0)) member = mask_of<Reply>(&Self::member, first_bit);
// NOLINTEND(bugprone-macro-parentheses)
#define DEVKNOWLEDGE_MODEL_MASK(Model)                                                      \
  template <class Reply>                                                                    \
  struct Fields<Reply, Model> : FieldMask<Reply> {                                          \
    using Self = Model;                                                                     \
    explicit constexpr Fields(unsigned first)                                               \
        : FieldMask<Reply>(MaskBits::to_mask<Reply>(leaf_bits(first, leaf_count<Self>()))), \
          first_bit(first) {}                                                               \
    unsigned first_bit;                                                                     \
    DEVKNOWLEDGE_FIELDS_##Model(DEVKNOWLEDGE_FIELD_MASK)                                    \
  };
DEVKNOWLEDGE_MODELS(DEVKNOWLEDGE_MODEL_MASK)
#undef DEVKNOWLEDGE_MODEL_MASK
#undef DEVKNOWLEDGE_FIELD_MASK

}  // namespace detail

/// Every field as a mask, named as in the models. A field with children selects them all.
namespace fields {

/// For example `fields::document.title`.
inline constexpr auto document = detail::mask_at<Document, Document>(0);
/// For example `fields::search.results.parent` or `fields::search.results.document.title`.
inline constexpr auto search = detail::mask_at<SearchPage, SearchPage>(0);
/// For example `fields::answer.text` or `fields::answer.references.parent`.
inline constexpr auto answer = detail::mask_at<Answer, Answer>(0);

}  // namespace fields
}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
