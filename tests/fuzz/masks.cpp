#include "devknowledge/field_mask.hpp"
#include "fuzz.hpp"

namespace devknowledge::fuzz {
namespace {

template <class Mask>
void check_both_forms(Mask mask) {
  for (const std::string& text : {mask.to_string(), mask.to_dotted()}) {
    const Result<Mask> again = Mask::parse(text);
    REQUIRE(again && *again == mask);
  }
}

template <class Mask>
void check_mask(std::string_view text) {
  const Result<Mask> mask = Mask::parse(text);
  if (!mask) {
    REQUIRE(mask.status().code() == StatusCode::InvalidArgument);
    REQUIRE(is_printable(mask.status().message()) && mask.status().message().size() < 1000);
    return;
  }
  REQUIRE(mask->empty() == detail::trim(text).empty());
  check_both_forms(*mask);
  if (mask->empty()) return;
  const Result<Mask> doubled = Mask::parse(std::string(text) + ',' + mask->to_dotted());
  REQUIRE(doubled && *doubled == *mask);
}

}  // namespace

void check(std::string_view input) {
  check_mask<DocumentMask>(input);
  check_mask<SearchMask>(input);
  check_mask<AnswerMask>(input);
}

}  // namespace devknowledge::fuzz
