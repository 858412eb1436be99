/* The text of a number while it is being typed. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { FIELD_SIZE = 40 };

typedef struct {
    char text[FIELD_SIZE]; /* Printable ASCII. */
    size_t caret;
    bool selected; /* All of it, so that typing replaces it. */
    bool edited;
    bool overflowed; /* Something typed did not fit, so the text is not what was meant. */
} Field;

typedef enum {
    FIELD_LEFT,
    FIELD_RIGHT,
    FIELD_HOME,
    FIELD_END,
    FIELD_BACKSPACE,
    FIELD_DELETE,
} FieldKey;

/* Starts with `value`, selected. */
Field field_begin(double value);
void field_type(Field *field, const char *text);
void field_press(Field *field, FieldKey key);
/* Fails, calling the field `name`, unless it holds a number. Its range is the server's business. */
bool field_read(const Field *field, const char *name, double *value, Error *error);
