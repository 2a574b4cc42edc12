# The classifier, the retry policy and the mask builder work with no library linked, and a mask
# takes only the fields of its own reply.
source "$SOURCE/tests/packaging/common.sh"

"${compile[@]}" "$here/blocks.cpp" -o blocks
prints '^retry, 4 s, results\(parent,content\)$' ./blocks

mask() {
  echo "#include <devknowledge/requests.hpp>
        using namespace devknowledge;
        auto request = $1;" >mask.cpp
  "${compile[@]}" -fsyntax-only mask.cpp
}
mask 'SearchRequest("q").fields(fields::search.results.parent | fields::search.results.id)'
refuses 'no member named' mask 'SearchRequest("q").fields(fields::search.results.title)'
refuses 'no matching|cannot convert|no viable' mask 'SearchRequest("q").fields(fields::document.uri)'
refuses 'no match for|invalid operands' mask 'fields::document.title | fields::answer.text'
