# The classifier, the retry policy and the mask builder work with no library linked, every enum
# prints its name, and a mask takes only the fields of its own reply.
source "$SOURCE/tests/packaging/common.sh"

"${compile[@]}" "$here/blocks.cpp" -o blocks
prints '^retry, 4 s, results\(parent,content\)$' ./blocks

# Each value of each public enum prints its own name. The canonical codes have their own spelling.
headers=$(grep -rlE '^ *enum class' "$SOURCE/include" --exclude-dir=detail --exclude=status_code.hpp)
values=$(sed 's,//.*,,' $headers | tr -d '\n' | grep -oE 'enum class \w+ \{[^}]*' |
  sed -E 's/ = [0-9]+//g; s/[{,]/ /g' |
  awk '$3 != "Form" { for (i = 4; i <= NF; i++) print $3 "::" $i }')  # Filter::Form is private.
cat >enums.cpp <<END
#include <iostream>
$(sed 's/.*/#include "&"/' <<<"$headers")
using Kind = devknowledge::testing::Fault::Kind;
using OutlineTabs = devknowledge::markdown::OutlineTabs;
$(cut -d: -f1 <<<"$values" | grep -vE '^(Kind|OutlineTabs)$' | uniq | sed 's/.*/using devknowledge::&;/')
int main() { std::cout $(sed 's/.*/<< & << "\\n"/' <<<"$values"); }
END
"${compile[@]}" enums.cpp -o enums
./enums | diff - <(cut -d: -f3 <<<"$values") || fail "an enum prints the wrong name"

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
