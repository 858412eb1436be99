#include "viewer/field.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

Field field_begin(double value) {
    Field field = {.selected = true};
    text_copy(field.text, sizeof field.text, number_text(value).text);
    field.caret = strlen(field.text);
    return field;
}

static void insert(Field *field, char c) {
    size_t size = strlen(field->text);
    if (size + 1 == FIELD_SIZE) {
        field->overflowed = true;
        return;
    }
    char *at = field->text + field->caret;
    memmove(at + 1, at, size - field->caret++ + 1);
    *at = c;
}

static void erase(Field *field, size_t index) {
    char *at = field->text + index;
    memmove(at, at + 1, strlen(at));
    field->caret = index;
    field->edited = true;
    field->overflowed = false;
}

void field_type(Field *field, const char *text) {
    if (field->selected) *field = (Field){0};
    field->edited = true;
    /* Dropping a character could turn what was typed into another number, so a mark stands in. */
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool continues_character = (*c & 0xc0) == 0x80;
        if (!continues_character) insert(field, (char)(*c <= ' ' ? ' ' : *c <= '~' ? *c : '?'));
    }
}

void field_press(Field *field, FieldKey key) {
    size_t size = strlen(field->text);
    if (field->selected && (key == FIELD_BACKSPACE || key == FIELD_DELETE))
        field_type(field, "");
    else if (key == FIELD_HOME || (field->selected && key == FIELD_LEFT))
        field->caret = 0;
    else if (key == FIELD_END || field->selected)
        field->caret = size;
    else if (key == FIELD_LEFT && field->caret > 0)
        field->caret--;
    else if (key == FIELD_RIGHT && field->caret < size)
        field->caret++;
    else if (key == FIELD_BACKSPACE && field->caret > 0)
        erase(field, field->caret - 1);
    else if (key == FIELD_DELETE && field->caret < size)
        erase(field, field->caret);
    field->selected = false;
}

bool field_read(const Field *field, const char *name, double *value, Error *error) {
    char text[FIELD_SIZE];
    text_copy(text, sizeof text, field->text + strspn(field->text, " "));
    for (size_t size = strlen(text); size > 0 && text[size - 1] == ' ';) text[--size] = '\0';

    if (field->overflowed)
        return error_invalid(error, name, "%s takes at most %d characters", name, FIELD_SIZE - 1);
    /* "1,000" is one in some countries and a thousand in others. */
    if (strchr(text, ','))
        return error_invalid(error, name, "write %s without a comma, as in 0.5 or 1000; got \"%s\"",
                             name, text);
    return number_parse(text, value) ||
           error_invalid(error, name, "%s must be a number, got \"%s\"", name, text);
}
