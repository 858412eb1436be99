#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static const struct {
    const char *name;
    int http_status;
} CODES[] = {
    [ERROR_NONE] = {"none", 200},
    [ERROR_INVALID] = {"invalid", 400},
    [ERROR_UNAUTHORIZED] = {"unauthorized", 401},
    [ERROR_FORBIDDEN] = {"forbidden", 403},
    [ERROR_NOT_FOUND] = {"not_found", 404},
    [ERROR_CONFLICT] = {"conflict", 409},
    [ERROR_CANCELLED] = {"cancelled", 409},
    [ERROR_TOO_LARGE] = {"too_large", 413},
    [ERROR_BUSY] = {"busy", 429},
    [ERROR_UNAVAILABLE] = {"unavailable", 503},
};

/* Builds the error in a new variable, since the arguments may point into the error that it will
 * replace. */
static Error compose(ErrorCode code, const char *field, const char *format, va_list arguments) {
    Error error = {.code = code};
    text_copy(error.field, sizeof error.field, field);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    text_make_printable(error.field);
    text_make_printable(error.message);
    return error;
}

bool error_set(Error *error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *error = compose(code, "", format, arguments);
    va_end(arguments);
    return false;
}

bool error_invalid(Error *error, const char *field, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *error = compose(ERROR_INVALID, field, format, arguments);
    va_end(arguments);
    return false;
}

/* Replaces the message and keeps the rest of the error. */
static bool join_messages(Error *error, const char *first, const char *second) {
    Error joined;
    error_set(&joined, error->code, "%s%s", first, second);
    text_copy(error->message, sizeof error->message, joined.message);
    return false;
}

bool error_prefix(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Error prefix = compose(error->code, error->field, format, arguments);
    va_end(arguments);
    return join_messages(error, prefix.message, error->message);
}

bool error_append(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Error suffix = compose(error->code, error->field, format, arguments);
    va_end(arguments);
    return join_messages(error, error->message, suffix.message);
}

bool error_blame_items(Error *error, uint32_t first, uint32_t second) {
    error->has_items = true;
    error->items[0] = first;
    error->items[1] = second;
    return false;
}

ItemLabel item_label(const char *key, uint32_t index, const char *name) {
    ItemLabel label;
    snprintf(label.text, sizeof label.text, "%.24s[%u]%s%.63s%s", key, index, name[0] ? " (\"" : "",
             name, name[0] ? "\")" : "");
    return label;
}

bool error_blame_item(Error *error, const char *key, uint32_t index, const char *name) {
    char field[sizeof error->field];
    snprintf(field, sizeof field, "%.10s[%u]%s%.40s", key, index, error->field[0] ? "." : "",
             error->field);
    return error_invalid(error, field, "%s: %s", item_label(key, index, name).text, error->message);
}

const char *error_code_name(ErrorCode code) { return CODES[code].name; }

int error_http_status(ErrorCode code) { return CODES[code].http_status; }
