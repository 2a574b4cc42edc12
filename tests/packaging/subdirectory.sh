# add_subdirectory() changes nothing of the parent's but to add our prefixed options and the core.
# The core is built shared, for a parent that hides its symbols, and without exceptions, RTTI or
# simdjson.
source "$SOURCE/tests/packaging/common.sh"

cp -R "$here/parent" "$SOURCE/tests/support" .
mv support parent
ln -s "$SOURCE/src" src  # The mock server uses the emulator's sockets.
json=$(json_copy)
configure() {
  rm -rf build
  CXXFLAGS="$CXXFLAGS -fno-exceptions -fno-rtti" cmake -S parent -B build -DJSON="$json" \
    -DBUILD_SHARED_LIBS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DFETCHCONTENT_FULLY_DISCONNECTED=ON \
    -DCMAKE_CXX_VISIBILITY_PRESET=hidden -DDEVKNOWLEDGE_STRICT=ON "$@"
}
state() { tr ';' '\n' <build/state | grep -vE '^(DEVKNOWLEDGE_|devknowledge_.*=|VENDORED=|$)' | sort -u; }

refuses 'DEVKNOWLEDGE_BUILD_SQLITE is ON, but' configure -DVENDORED="$SOURCE" \
  -DDEVKNOWLEDGE_BUILD_SQLITE=ON -DCMAKE_DISABLE_FIND_PACKAGE_SQLite3=ON

configure
state >before
configure -DVENDORED="$SOURCE"
state >after
[[ $(comm -3 before after) == $'\tdevknowledge' ]] || fail "the parent changed: $(diff before after)"
prints 'Total Tests: 1$' ctest --test-dir build -N
prints 'PARENTS_JSON.*devknowledge.cpp' cat build/compile_commands.json
if grep -E ' -W.*bad_replies' build/compile_commands.json; then fail "our warnings leaked"; fi

# One line names the optional dependencies that were found, and its options refuse them.
picked_up='^-- devknowledge: found and will link simdjson, OpenSSL; to refuse, set (.*)'
if grep -q WITH_SIMDJSON build/compile_commands.json && grep -q WITH_OPENSSL build/compile_commands.json; then
  prints "$picked_up" cmake build
  cmake build $(cmake build | sed -nE "s/$picked_up/\1/p") >log
  if grep 'will link' log || grep -E 'WITH_(SIMDJSON|OPENSSL)' build/compile_commands.json; then
    fail "a refused dependency is still used"
  fi
fi

cmake build -DDEVKNOWLEDGE_WITH_SIMDJSON=OFF -DDEVKNOWLEDGE_WITH_OPENSSL=AUTO
cmake --build build --parallel "$jobs"
prints '^14 of 14 refused, then good$' build/bad_replies
cmake --install build --prefix prefix
[[ $(find prefix -type f) == prefix/share/parent/CMakeLists.txt ]] || fail "we installed files"
