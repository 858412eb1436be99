/* The text of a number while it is being typed. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { TEXT_INPUT_SIZE = 40 };

typedef struct {
    char text[TEXT_INPUT_SIZE]; /* Printable ASCII. */
    size_t caret;
    bool selected; /* All of it, so that typing replaces it. */
    bool edited;
    bool overflowed; /* Something typed did not fit, so the text is not what was meant. */
} TextInput;

typedef enum {
    TEXT_INPUT_LEFT,
    TEXT_INPUT_RIGHT,
    TEXT_INPUT_HOME,
    TEXT_INPUT_END,
    TEXT_INPUT_BACKSPACE,
    TEXT_INPUT_DELETE,
} TextInputKey;

/* Starts with `value`, selected. */
TextInput text_input_begin(double value);
void text_input_type(TextInput *input, const char *text);
void text_input_press(TextInput *input, TextInputKey key);
/* Fails, calling the field `name`, unless it holds a number. Its range is the server's business. */
bool text_input_read(const TextInput *input, const char *name, double *value, Error *error);
