/* A one-line text input for typing a number. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { TEXT_INPUT_SIZE = 40 };

typedef struct {
    char text[TEXT_INPUT_SIZE]; /* Printable ASCII. */
    size_t caret;
    bool selected; /* All of the text is selected, so typing replaces it. */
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

/* Returns an input that holds `value`, selected. */
TextInput text_input_begin(double value);
void text_input_type(TextInput *input, const char *text);
void text_input_press(TextInput *input, TextInputKey key);
/* Parses the text as a number. An error calls the input `name`. The server checks the range. */
bool text_input_read(const TextInput *input, const char *name, double *value, Error *error);
