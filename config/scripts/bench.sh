# shellcheck shell=bash
# ./run bench [NAME [ARGUMENT...]]: tests/bench/bench_NAME.c and tests/bench/NAME.bench.js.
set -euo pipefail
shopt -s nullglob

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
source "$ROOT/config/scripts/setup.sh"

names=() chosen=()
for file in "$ROOT"/tests/bench/{bench_*.c,*.bench.js}; do
    name=${file##*/} name=${name#bench_} name=${name%%.*}
    names+=("$name")
    if [[ ${1-$name} == "$name" ]]; then chosen+=("$file"); fi
done
((${#chosen[@]} > 0)) || misuse "no such benchmark; choose from ${names[*]}"

folder=$BUILD/bench
install_packages build
say "building in $folder"
mkdir -p "$folder"
quietly "$folder/build.log" configure "$folder" -DCMAKE_BUILD_TYPE=RelWithDebInfo

status=0
for file in "${chosen[@]}"; do
    say "${file#"$ROOT"/}"
    if [[ $file == *.c ]]; then
        target=$(basename "$file" .c)
        quietly "$folder/build.log" compile "$folder" "$target"
        "$(find "$folder" -type f -name "$target" -print -quit)" "${@:2}" || status=1
    else
        install_node_tools
        quietly "$folder/build.log" compile "$folder" programs
        CAROM_BIN=$folder/bin node "$file" "${@:2}" || status=1
    fi
done
exit $status
