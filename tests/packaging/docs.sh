# Every ```cpp block of the README and the docs compiles. A block with an #include is a whole file.
# Any other is the body of a function, and those of all the pages share one file.
source "$SOURCE/tests/packaging/common.sh"
shopt -s nullglob

cat >statements.cpp <<'END'
#include <curl/curl.h>
#include <devknowledge/devknowledge.hpp>
#include <iostream>
namespace dk = devknowledge;
using namespace std::chrono_literals;
dk::Client client;
CURL* curl;
std::string body;
END

awk '
  { sub(/\r$/, "") }
  /^ *```cpp *$/ { block = "#line " FNR + 1 " \"" FILENAME "\"\n"; inside = 1; next }
  inside && /^ *``` *$/ {
    inside = 0
    count++
    if (block ~ /#include/) printf "%s", block >("whole" count ".cpp")
    else printf "void block%d() {\n%s}\n", count, block >>"statements.cpp"
  }
  inside { block = block $0 "\n" }
  END { print count + 0, "blocks"; exit inside || count == 0 }
' "$SOURCE"/*.md "$SOURCE"/docs/*.md </dev/null || fail "a block is left open, or there is none"

check_all -Wno-unused -DASIO_HAS_CO_AWAIT=1 -DASIO_HAS_STD_COROUTINE=1
