# shellcheck shell=bash
# Bash completion for caromd, carom and carom-view. It reads their help, so it knows what they do.
# Where it offers nothing, Bash offers file names.

# _carom_flag_value HELP FLAG: how the help names the flag's value, if it takes one.
_carom_flag_value() {
    local pattern=$'\n'"  $2 ([^ ]+)"
    [[ $2 =~ ^--[a-z-]+$ && $1 =~ $pattern ]] && printf '%s' "${BASH_REMATCH[1]}"
}

_carom() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 help commands word value choices=
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -n '/^Commands:$/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p' <<<"$help")

    # Bash splits --flag=value at the sign.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    local before=
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] && continue
        if [[ $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* && -n $commands ]] &&
            ! _carom_flag_value "$help" "$before" >/dev/null; then
            help=$("$program" "$word" --help 2>/dev/null)
            commands=
        fi
        before=$word
    done

    if value=$(_carom_flag_value "$help" "$previous"); then
        # Of a value such as T|rest, the words in lower case are meant as written.
        [[ $value == *'|'* ]] && choices=$(tr '|' '\n' <<<"$value" | grep '^[a-z]')
    elif [[ $current == -* ]]; then
        choices=$(sed -n 's/^  \(--[a-z-]*\).*/\1/p' <<<"$help")
    else
        choices=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _carom caromd carom carom-view
