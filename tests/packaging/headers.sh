# Every public header but Asio's compiles alone, with strict warnings and without exceptions or RTTI. Then all
# of them compile under the macros of <windows.h>, and none includes a third party's header.
source "$SOURCE/tests/packaging/common.sh"

headers=$(cd "$SOURCE/include" && find devknowledge -name '*.hpp' -not -path '*/detail/*' |
  grep -vE 'implementation|asio' | sort)
for header in $headers; do echo "#include <$header>" >"${header//\//_}.cpp"; done

# The standard library comes first: libstdc++ would remove min and max, and hide the clash.
reached=$("${compile[@]}" -MM ./*.cpp | grep -oE "$SOURCE/include/[^ ]+" | sort -u)
included=$(grep -hE '^#include <' $reached | sort -u)
if grep -E '[./]' <<<"$included"; then fail "a header needs more than the standard library"; fi
cat >macros.cpp <<END
$included
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define ERROR 0
#define DELETE (0x00010000L)
#define GetMessage GetMessageW
$(sed 's/.*/#include <&>/' <<<"$headers")
END

# Other libraries take names of ours for macros. Each header, as the first of ours, must stand that
# and leave the macros as they were. These are those of X11, curses and Qt.
for file in devknowledge_*.cpp; do
  include=$(<"$file")
  cat >"$file" <<END
#define None 0L
#define Status int
#define timeout(delay) wtimeout(stdscr, (delay))
#define forever for (;;)
$include
#if !defined(None) || !defined(Status) || !defined(timeout) || !defined(forever)
#error A macro was not restored.
#endif
END
done

# Those of the real headers that this machine has, before ours and after them.
system=$(for header in X11/Xlib.h X11/Xutil.h curses.h term.h termios.h syslog.h netdb.h sys/param.h \
  sys/sysmacros.h; do printf '#if __has_include(<%s>)\n#include <%s>\n#endif\n' "$header" "$header"; done)
ours=$(sed 's/.*/#include <&>/' <<<"$headers")
use='auto page_of(const devknowledge::Client& client) { return client.get_async("a.test").get(); }'
printf '%s\n' "$system" "$ours" "$use" >system_first.cpp
printf '%s\n' "$ours" "$system" "$use" >system_last.cpp

# An older standard gets one error, which says what is needed.
for file in devknowledge_*.cpp; do
  errors=$("${compile[@]}" -std=c++17 -fsyntax-only "$file" 2>&1 | grep 'error[: ]' || true)
  [[ $file == *version* || ($errors == *'needs C++20'* && $errors != *$'\n'*error:*) ]] ||
    fail "$file as C++17: $errors"
done

check_all -fno-exceptions -fno-rtti -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast \
  -Woverloaded-virtual
