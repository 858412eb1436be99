#!/bin/sh
# write.sh PROGRAM PAGE.1.gz: writes a manual page from the program's help and that of each of its
# commands. NAME.roff adds what the help does not say.
set -eu
program=$1 page=${2%.gz} name=${1##*/} here=$(dirname "$0")

help=$("$program" --help)
version=$("$program" --version)
commands=$(printf '%s\n' "$help" | sed -n '/^Commands:$/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p')

mkdir -p "$(dirname "$page")"
{
    printf '%s\n' "$help" | awk -v name="$name" -v version="$version" -f "$here/help.awk"
    [ -z "$commands" ] || echo '.SH COMMANDS'
    for command in $commands; do
        own=$("$program" "$command" --help)
        printf '%s\n' "$own" | SHARED=$help awk -f "$here/help.awk"
    done
    cat "$here/$name.roff"
} >"$page"
gzip -9nf "$page"
