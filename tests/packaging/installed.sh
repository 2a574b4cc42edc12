# installed.sh WITH_EMULATOR COMPONENT...
# Installs this build, moves it, and uses it through find_package and through pkg-config.
source "$SOURCE/tests/packaging/common.sh"
needs pkg-config
emulator=$1
components=("${@:2}")

cmake --install "$BUILD" --prefix "$work/first" >/dev/null
mv first moved
if grep -rIlF -e "$SOURCE" -e "$BUILD" -e "$work/first" moved; then fail "a path is built in"; fi
# Whatever version or settings of nlohmann/json a program has, it shares no symbol with ours.
nm -gC $(find moved -type f -name 'libdevknowledge*') >symbols
if grep -m1 -w nlohmann symbols; then fail "nlohmann/json's symbols are exported"; fi

cp -R "$here/installed" consumer
json=$(json_copy)
configure() { cmake -S consumer -B "$@" -DCMAKE_PREFIX_PATH="$work/moved" -DJSON="$json"; }
refuses 'no component nonsense' configure refused -DCOMPONENTS=nonsense
# The core alone asks for no dependency of an add-on.
configure refused -DCOMPONENTS= -DCMAKE_DISABLE_FIND_PACKAGE_{SQLite3,hiredis,httplib,gRPC}=ON
configure build -DCOMPONENTS="$(IFS=';' && echo "${components[*]}")"
cmake --build build --parallel "$jobs"
prints '^Both found https://' "$emulator" build/two_plugins

# A plugin exports nothing that it takes from our static libraries. What is left are the inline
# functions that its own source used.
archives=$(find moved -name 'libdevknowledge*.a')
if [[ -n $archives && $(uname) == Linux ]]; then
  # Only those of our namespace: Clang exports some helpers of std:: whatever types they are for.
  exported() { nm -D --defined-only "$1" | { grep -E ' _Z[A-Z]*12devknowledge' || true; }; }
  $CXX -shared -o whole.so -Wl,-z,muldefs,--whole-archive $archives -Wl,--no-whole-archive
  prints 'devknowledge::Client::get' nm -C whole.so
  [[ -z $(exported whole.so) ]] || fail "the libraries export $(exported whole.so | head)"
  count=$(exported build/libfirst.so | wc -l)
  ((count < 100)) || fail "a plugin exports $count of our symbols"
fi

pc_folder=$(dirname "$(find "$work/moved" -name devknowledge.pc)")
export PKG_CONFIG_PATH=$pc_folder${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
version=$(pkg-config --modversion devknowledge)
prints "^$version found documents/" "$emulator" build/components
$CXX $CXXFLAGS -std=c++20 consumer/components.cpp "${components[@]/#/-DHAS_}" -o by_pkg_config \
  $(pkg-config --cflags --libs "${components[@]/#/devknowledge-}") -Wl,-rpath,"$pc_folder/.."
prints "^$version found documents/" "$emulator" ./by_pkg_config

if [[ -e moved/bin ]]; then
  prints 'https://' "$emulator" moved/bin/devknowledge search "create a bucket"
fi
