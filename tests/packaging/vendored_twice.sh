# Two dependencies that each vendor a copy share the first one. An add-on that only the second asks
# for is named in one line, with the option that builds it. Nothing is compiled here.
source "$SOURCE/tests/packaging/common.sh"

cp -R "$here/twice" .
mkdir newer
sed -E 's/(set\(devknowledge_this_version) .*/\1 99.0.0)/' "$SOURCE/CMakeLists.txt" >newer/CMakeLists.txt
configure() {
  cmake -S twice -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DFIRST="$SOURCE" -DSECOND="$SOURCE" \
    -DFETCHCONTENT_SOURCE_DIR_DEVKNOWLEDGE_JSON="$(json_copy)" "$@" 2>&1
}

for fetch in ON OFF; do
  refuses 'second links devknowledge::testing, .* set DEVKNOWLEDGE_BUILD_TESTING=ON before' \
    configure -DFETCH=$fetch -DDEVKNOWLEDGE_BUILD_TESTING=OFF
  configure -DDEVKNOWLEDGE_BUILD_TESTING=ON >log || fail "$(<log)"
  if grep "added first" log; then fail "two copies of one version gave a warning"; fi
  for source in emulator/fake_service.cpp src/devknowledge.cpp; do
    prints '^1$' grep -c "\"file\":.*$source" build/compile_commands.json
  done
done

prints 'was added first, and is used in place of this 99.0.0' configure -DSECOND="$work/newer"
