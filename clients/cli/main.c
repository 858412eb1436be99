/* carom: the command line. */
#include <string.h>

#include "help.h"
#include "output.h"

static bool perform(Invocation *invocation, char **arguments, Error *error) {
    Verbs verbs;
    verbs_list(&verbs);
    bool help = invocation->values[FLAG_HELP] != NULL;
    const char *name = invocation->verb;
    if (name && strcmp(name, "help") == 0) {
        help = true;
        name = invocation->words[0];
    }
    const Verb *verb = name ? verbs_find(&verbs, name, error) : NULL;
    if (name && !verb) return invocation_misused(invocation);

    if (help && verb) {
        help_print_verb(stdout, verb);
    } else if (help) {
        help_print_all(stdout, &verbs);
    } else if (invocation->values[FLAG_VERSION]) {
        puts("carom " CAROM_VERSION);
    } else if (!verb) {
        error_invalid(error, "", "expected a command, such as status or run");
        return invocation_misused(invocation);
    } else {
        bool remote = verb->flags & TAKES(ADDRESS_URL);
        bool usable = verb_check(verb, invocation, error) &&
                      (!remote ||
                       address_resolve(invocation->values, arguments, &invocation->address, error));
        return usable ? verb->run(invocation, error) : invocation_misused(invocation);
    }
    return true;
}

static void report(Error *error, bool misused) {
    /* A link in the wrong place gets quoted, but its token must not be. */
    char *token = strstr(error->message, "#token=");
    if (token && token[strlen("#token=")] != '"') memcpy(token, "#...\"", sizeof "#...\"");
    fprintf(stderr, "carom: %s\n%s", error->message, misused ? "Try carom --help.\n" : "");
}

int main(int argc, char **argv) {
    char **arguments = argv + (argc > 0);
    Invocation invocation;
    Error error;
    bool ok = invocation_read(arguments, &invocation, &error) &&
              perform(&invocation, arguments, &error) && output_flush(&error);
    if (!ok) report(&error, invocation.misused);
    int failure = invocation.misused ? EXIT_USAGE : EXIT_FAILURE;
    invocation_clear(&invocation);
    return ok ? EXIT_SUCCESS : failure;
}
