# shellcheck shell=bash
# ./run fuzz [NAME] [SECONDS]
set -uo pipefail

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
source "$ROOT/config/scripts/setup.sh"
source "$ROOT/config/scripts/steps.sh"
source "$ROOT/config/scripts/sanitizers.sh"

names=()
for folder in "$ROOT"/tests/fuzz/seeds/*; do names+=("${folder##*/}"); done
if [[ ${1-0} == *[!0-9]* ]]; then
    [[ " ${names[*]} " == *" $1 "* ]] || misuse "no fuzz target ${1@Q}; there are: ${names[*]}"
    names=("$1")
    shift
fi
seconds=${1-60}
[[ $# -le 1 && $seconds =~ ^[1-9][0-9]{0,7}$ ]] || misuse "fuzz takes a name, then seconds above 0"

# A run goes on from the inputs that those before it found worth keeping.
fuzz() {
    local corpus=$BUILD/fuzz/corpus/$1 options
    mapfile -t options <"$BUILD/fuzz/$1.options" && mkdir -p "$corpus" &&
        "${fixed_addresses[@]}" "$BUILD/fuzz/bin/fuzz_$1" "${options[@]}" -verbosity=0 \
            -max_total_time="$seconds" -print_final_stats=1 "$corpus"
}

install_packages build fuzz
cd "$ROOT" || exit
if step "build the fuzz targets" build_fuzzers; then
    for name in "${names[@]}"; do step "fuzz $name" fuzz "$name"; done
fi
summarise
