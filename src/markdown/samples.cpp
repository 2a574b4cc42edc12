#include <utility>

#include "languages.hpp"
#include "md4c_events.hpp"
#include "one_language.hpp"

namespace devknowledge::markdown {
namespace {

class CodeReader : public IgnoresEvents {
 public:
  CodeReader(const Structure& page, const std::string& language)
      : page_(page), wanted_(page, {0, page.text.size()}, language) {}

  std::vector<Sample> samples;

  void enter_block(MD_BLOCKTYPE type, const void* facts) {
    if (type != MD_BLOCK_CODE) return;
    const MD_ATTRIBUTE& named = static_cast<const MD_BLOCK_CODE_DETAIL*>(facts)->lang;
    sample_ = Sample();
    if (named.size > 0) sample_->language.assign(named.text, named.size);
    offset_.reset();
  }

  void text(MD_TEXTTYPE /*type*/, std::string_view text) {
    if (!sample_) return;
    sample_->code += text;
    if (!offset_) offset_ = offset_in(page_.text, text);
  }

  void leave_block(MD_BLOCKTYPE /*type*/) {
    std::optional<Sample> sample = std::exchange(sample_, std::nullopt);
    if (!sample || !offset_ || wanted_.hides(*offset_)) return;
    const std::optional<std::size_t> heading = page_.owner_at(*offset_);
    const std::string_view known = sample->language.empty() ? page_.language_under(heading)
                                                            : language_spelled(sample->language);
    if (!known.empty()) sample->language = known;
    sample->headings = page_.titles_to(heading);
    samples.push_back(std::move(*sample));
  }

 private:
  const Structure& page_;
  OneLanguage wanted_;
  std::optional<Sample> sample_;
  std::optional<std::size_t> offset_;
};

}  // namespace

std::vector<Sample> Page::samples(const std::string& language) const {
  CodeReader reader(*structure_, language);
  read_events(text(), reader);
  return std::move(reader.samples);
}

}  // namespace devknowledge::markdown
