#include "verbs.h"

#include <assert.h>
#include <string.h>

void verbs_list(Verbs *verbs) {
    verbs->count = 0;
    reading_verbs(verbs);
    watch_verbs(verbs);
    command_verbs(verbs);
    table_verbs(verbs);
    recording_verbs(verbs);
    local_verbs(verbs);
}

void verbs_add(Verbs *verbs, const Verb *rows, size_t count) {
    assert(verbs->count + count <= MAX_VERBS);
    for (size_t i = 0; i < count; i++) verbs->rows[verbs->count++] = rows[i];
}

const Verb *verbs_find(const Verbs *verbs, const char *name, Error *error) {
    Names names = {verbs->rows, verbs->count, sizeof(Verb)};
    int index = names_find(names, name);
    if (index >= 0) return &verbs->rows[index];
    names_unknown(names, "command", name, "", error);
    return NULL;
}

static bool check_words(const Verb *verb, const Invocation *invocation, Error *error) {
    size_t count = 0;
    for (const char *at = verb->arguments; *at; count++) {
        int length = (int)strcspn(at, " ");
        if (count >= invocation->word_count && *at != '[') {
            return error_invalid(error, "", "%.*s is missing: carom %s %s", length, at, verb->name,
                                 verb->arguments);
        }
        at += length + (at[length] == ' ');
    }
    if (invocation->word_count <= count || strstr(verb->arguments, "...")) return true;
    return error_invalid(error, "", "unexpected \"%s\"", invocation->words[count]);
}

bool verb_check(const Verb *verb, const Invocation *invocation, Error *error) {
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (invocation->values[flag] && !(verb->flags & TAKES(flag)))
            return error_invalid(error, "", "%s does not take %s", verb->name, FLAGS[flag].name);
    }
    return check_words(verb, invocation, error);
}
