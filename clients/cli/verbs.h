/* The table of what `carom` can do. A family of verbs is a file that adds its rows. */
#pragma once

#include "invocation.h"

typedef struct {
    const char *name;
    char arguments[64]; /* As the help shows them: "NAME [SCENE]". They also set how many it takes.
                         */
    const char *summary;
    unsigned flags;
    bool (*run)(Invocation *invocation, Error *error);
    const char *examples[3]; /* Each follows "carom NAME ". */
} Verb;

enum { MAX_VERBS = 48 };

typedef struct {
    Verb rows[MAX_VERBS];
    size_t count;
} Verbs;

void verbs_list(Verbs *verbs);
void verbs_add(Verbs *verbs, const Verb *rows, size_t count);

/* NULL, with the nearest name in `error`, if there is no such verb. */
const Verb *verbs_find(const Verbs *verbs, const char *name, Error *error);
/* Fails unless the words and the flags are ones that `verb` takes. */
bool verb_check(const Verb *verb, const Invocation *invocation, Error *error);

/* The families. */
void reading_verbs(Verbs *verbs);
void watch_verbs(Verbs *verbs);
void command_verbs(Verbs *verbs);
void table_verbs(Verbs *verbs);
void recording_verbs(Verbs *verbs);
void local_verbs(Verbs *verbs);
