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

/* Builds the error aside, since the arguments may point into the one that it replaces. */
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

bool error_prefix(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Error prefix = compose(error->code, error->field, format, arguments);
    va_end(arguments);
    error_set(error, error->code, "%s%s", prefix.message, error->message);
    text_copy(error->field, sizeof error->field, prefix.field);
    return false;
}

const char *error_code_name(ErrorCode code) { return CODES[code].name; }

int error_http_status(ErrorCode code) { return CODES[code].http_status; }
