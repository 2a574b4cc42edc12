# examples/fetchcontent vendors this tree from a git URL, on a machine that seems to have only
# libcurl. The download of nlohmann/json is pointed at a folder.
source "$SOURCE/tests/packaging/common.sh"
needs git

mkdir repository
cp -R "$SOURCE"/{CMakeLists.txt,LICENSE,cmake,include,src} repository
export GIT_CONFIG_GLOBAL=/dev/null
unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
git -C repository init -q -b main
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.test commit -qm Snapshot

cp -R "$SOURCE/examples/fetchcontent" consumer
cmake -S consumer -B build -DREPOSITORY="file://$work/repository" \
  -DCMAKE_DISABLE_FIND_PACKAGE_{nlohmann_json,simdjson,OpenSSL}=ON \
  -DFETCHCONTENT_SOURCE_DIR_DEVKNOWLEDGE_JSON="$(json_copy)"
cmake --build build --parallel "$jobs"

prints '^Found https://' "$1" build/search_docs
prints 'json/include/nlohmann/json.hpp' grep -r --include='*.d' --include=.ninja_deps -ah json.hpp build
[[ $(find build -name 'libdevknowledge*' | wc -l) == 1 ]] || fail "more than the core was built"
