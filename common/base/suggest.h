/* Looks up a name in a table, and suggests the one that was meant if it is not there. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* A view of an array whose elements are, or start with, a `const char *` name. */
typedef struct {
    const void *rows;
    size_t count, stride;
} Names;

#define NAMES(array) ((Names){(array), COUNT_OF(array), sizeof((array)[0])})

const char *names_at(Names names, size_t index);
/* Returns the index of `name`, or -1. */
int names_find(Names names, const char *name);
/* Returns the name of which `typed` is most likely a misspelling, or NULL if none is close. */
const char *names_nearest(Names names, const char *typed);

/* Fails with ERROR_INVALID and the message `unknown KIND "typed"`, followed by the nearest name or,
 * if none is close, by all of them. */
bool names_unknown(Names names, const char *kind, const char *typed, const char *field,
                   Error *error);
