#include "viewer/text_input.h"

#include <assert.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

TextInput text_input_begin(double value) {
    TextInput input = {.selected = true};
    text_copy(input.text, sizeof input.text, number_text(value).text);
    input.caret = strlen(input.text);
    return input;
}

static void insert(TextInput *input, char c) {
    size_t size = strlen(input->text);
    assert(input->caret <= size);
    if (size + 1 == TEXT_INPUT_SIZE) {
        input->overflowed = true;
        return;
    }
    char *at = input->text + input->caret;
    memmove(at + 1, at, size - input->caret++ + 1);
    *at = c;
}

static void erase(TextInput *input, size_t index) {
    char *at = input->text + index;
    memmove(at, at + 1, strlen(at));
    input->caret = index;
    input->edited = true;
    input->overflowed = false;
}

void text_input_type(TextInput *input, const char *text) {
    if (input->selected) *input = (TextInput){0};
    input->edited = true;
    /* A character outside ASCII becomes "?", since dropping it could leave another number. */
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool continues_character = (*c & 0xc0) == 0x80;
        if (!continues_character) insert(input, (char)(*c <= ' ' ? ' ' : *c <= '~' ? *c : '?'));
    }
}

void text_input_press(TextInput *input, TextInputKey key) {
    size_t size = strlen(input->text);
    if (input->selected && (key == TEXT_INPUT_BACKSPACE || key == TEXT_INPUT_DELETE))
        text_input_type(input, "");
    else if (key == TEXT_INPUT_HOME || (input->selected && key == TEXT_INPUT_LEFT))
        input->caret = 0;
    else if (key == TEXT_INPUT_END || input->selected)
        input->caret = size;
    else if (key == TEXT_INPUT_LEFT && input->caret > 0)
        input->caret--;
    else if (key == TEXT_INPUT_RIGHT && input->caret < size)
        input->caret++;
    else if (key == TEXT_INPUT_BACKSPACE && input->caret > 0)
        erase(input, input->caret - 1);
    else if (key == TEXT_INPUT_DELETE && input->caret < size)
        erase(input, input->caret);
    input->selected = false;
}

bool text_input_read(const TextInput *input, const char *name, double *value, Error *error) {
    char text[TEXT_INPUT_SIZE];
    text_copy(text, sizeof text, input->text + strspn(input->text, " "));
    for (size_t size = strlen(text); size > 0 && text[size - 1] == ' ';) text[--size] = '\0';

    if (input->overflowed)
        return error_invalid(error, name, "%s takes at most %d characters", name,
                             TEXT_INPUT_SIZE - 1);
    /* "1,000" is one in some countries and a thousand in others. */
    if (strchr(text, ','))
        return error_invalid(error, name, "write %s without a comma, as in 0.5 or 1000; got \"%s\"",
                             name, text);
    return number_parse(text, value) ||
           error_invalid(error, name, "%s must be a number, got \"%s\"", name, text);
}
