# Sourced by each script. CTest sets SOURCE, BUILD, CXX, CXXFLAGS and JSON_INCLUDES.
set -euo pipefail
export LC_ALL=C
here=$SOURCE/tests/packaging
jobs=$(getconf _NPROCESSORS_ONLN)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { echo "FAILED: $*" >&2 && exit 1; }
needs() { command -v "$1" >/dev/null || { echo "Skipped: $1 is not installed." && exit 77; }; }

# prints PATTERN COMMAND...: the command must succeed, and its output must match.
prints() {
  local output
  output=$("${@:2}") || fail "${*:2}"
  grep -qE -- "$1" <<<"$output" || fail "no '$1' in the output of ${*:2}: $output"
}

# refuses PATTERN COMMAND...: the command must fail, and say why.
refuses() {
  local output
  output=$("${@:2}" 2>&1) && fail "${*:2} succeeded"
  grep -qE -- "$1" <<<"$output" || fail "no '$1' in the output of ${*:2}: $output"
}

# The compiler, with our headers and no leave to warn.
read -ra compile <<<"$CXXFLAGS"
compile=("$CXX" "${compile[@]}" -std=c++20 -I "$SOURCE/include" -Wall -Wextra -Wpedantic -Werror)

# check_all FLAG...: compiles every .cpp file of this folder.
check_all() { printf '%s\0' ./*.cpp | xargs -0 -n1 -P "$jobs" "${compile[@]}" -fsyntax-only "$@"; }

# Prints a folder that holds include/nlohmann, copied from the one that this tree is built with.
json_copy() {
  local folder folders
  IFS=: read -ra folders <<<"$JSON_INCLUDES"
  mkdir -p json/include
  for folder in "${folders[@]}"; do
    [[ -d $folder/nlohmann ]] && cp -R "$folder/nlohmann" json/include && break
  done
  echo "$work/json"
}
