# shellcheck shell=bash
# ./run lint [FILE...] and ./run format [FILE...]. The first argument says which.
set -uo pipefail

ROOT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
source "$ROOT/config/scripts/setup.sh"
source "$ROOT/config/scripts/steps.sh"

action=$1
shift
places=()
for place in "$@"; do
    [[ -e $place ]] || misuse "no such file: ${place@Q}"
    places+=("$(realpath --relative-to="$ROOT" -- "$place")")
done
(($# > 0)) || places=(run .ci common server clients tests config)
cd "$ROOT" || exit

c_files=() c_units=() web_files=() scripts=() page_scripts=() shell_files=()
while IFS= read -rd '' file; do
    file=${file#./}
    case $file in
    *.c) c_files+=("$file") c_units+=("$file") ;;
    *.h | *.cpp) c_files+=("$file") ;;
    clients/web/*.js) web_files+=("$file") scripts+=("$file") page_scripts+=("$file") ;;
    *.js) web_files+=("$file") scripts+=("$file") ;;
    *.css | *.html) web_files+=("$file") ;;
    *.sh | run | .ci/run | config/install/debian/p*) shell_files+=("$file") ;;
    esac
done < <(find "${places[@]}" \( -name node_modules -o -name build \) -prune -o -type f -print0)

# Headers are checked through the files that include them.
tidy() {
    configure "$BUILD/lint" >/dev/null &&
        printf '%s\0' "$@" | xargs -0 -n 1 -P "$JOBS" clang-tidy --quiet -p "$BUILD/lint" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

if [[ $action == lint ]]; then install_packages build lint; else install_packages lint; fi
((${#web_files[@]} == 0)) || install_node_tools

if [[ $action == format ]]; then
    ((${#c_files[@]} == 0)) || clang-format -i "${c_files[@]}" || exit
    ((${#web_files[@]} == 0)) || prettier --log-level warn --write "${web_files[@]}" || exit
    exit 0
fi

((${#c_files[@]})) && step clang-format clang-format --dry-run --Werror "${c_files[@]}"
((${#c_units[@]})) && step clang-tidy tidy "${c_units[@]}"
((${#web_files[@]})) && step prettier prettier --check "${web_files[@]}"
((${#scripts[@]})) && step ESLint eslint --config tests/eslint.config.js --max-warnings 0 "${scripts[@]}"
((${#page_scripts[@]})) && step tsc tsc --project tests/tsconfig.json
((${#shell_files[@]})) && step shellcheck shellcheck --external-sources "${shell_files[@]}"
summarise
