# Turns the output of --help into roff: the head of a page if `name` and `version` are set, and else
# a subsection for one command. That only names the flags which the head has described, whose help
# is in the environment as SHARED.

function escaped(text,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
    }
    return "\\&" out
}

function end_section() {
    if (section == "Examples:") print ".fi"
    if (shared) print ".PP\nCommon flags: " escaped(shared) "."
    section = shared = ""
}

/^Usage: / { usage = escaped(substr($0, 8)); next }
/^$/ { end_section(); next }

# The first line of prose. Its first sentence sums the program up.
usage {
    if (name) {
        summary = tolower(substr($0, 1, 1)) substr($0, 2)
        sub(/\.( .*)?$/, "", summary)
        printf ".TH %s 1 \"\" \"%s\" \"Carom\"\n.nh\n.ad l\n", toupper(name), version
        printf ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.B %s\n.SH DESCRIPTION\n", name, summary, usage
    } else {
        print ".SS " usage
    }
    print escaped($0)
    usage = ""
    next
}

/^[A-Z][a-z]*:$/ {
    section = $0
    if (section == "Commands:") next
    print name ? ".SH " toupper(substr($0, 1, length($0) - 1)) : ".PP"
    if (section == "Examples:") print ".nf"
    next
}

section == "Commands:" { next }
section == "Examples:" { print escaped(substr($0, 3)); next }

section == "Flags:" && index(ENVIRON["SHARED"], "\n" $0 "\n") {
    shared = shared (shared ? ", " : "") $1
    next
}

# A flag and its value fill 26 columns, or more if they must.
section == "Flags:" {
    end = 28 + index(substr($0, 29), " ")
    printf ".TP\n.B %s\n%s\n", escaped(trimmed(substr($0, 1, end))), escaped(substr($0, end + 1))
    next
}

{ print ".PP\n" escaped($0) }

END { end_section() }

function trimmed(text) {
    gsub(/^ +| +$/, "", text)
    return text
}
