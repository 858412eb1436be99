/* Finding a name in a table, and saying what was meant when it is not there. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

/* A view of an array whose elements are, or start with, a `const char *` name. */
typedef struct {
    const void *rows;
    size_t count, stride;
} Names;

#define NAMES(array) ((Names){(array), COUNT_OF(array), sizeof((array)[0])})

const char *names_at(Names names, size_t index);
/* The index of `name`, or -1. */
int names_find(Names names, const char *name);
/* The name that `typed` is most likely a slip for, or NULL if none is near. */
const char *names_nearest(Names names, const char *typed);

/* Fails with ERROR_INVALID: `unknown KIND "typed"`, then the nearest name, or else all of them. */
bool names_unknown(Names names, const char *kind, const char *typed, const char *field,
                   Error *error);
