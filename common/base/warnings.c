#include "base/warnings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { MESSAGE_SIZE = 640 };

bool warnings_add(Warnings *warnings, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_make_printable(message);
    for (const char *old = NULL; (old = warnings_next(warnings, old));) {
        if (strcmp(old, message) == 0) return false;
    }
    buffer_add(&warnings->messages, message, strlen(message) + 1);
    return true;
}

const char *warnings_next(const Warnings *warnings, const char *previous) {
    const Buffer *messages = &warnings->messages;
    if (!previous) return messages->data;
    const char *next = previous + strlen(previous) + 1;
    return next < messages->data + messages->size ? next : NULL;
}

void warnings_write(Buffer *out, const Warnings *warnings) {
    const char *first = warnings_next(warnings, NULL);
    for (const char *message = first; message; message = warnings_next(warnings, message))
        buffer_add_string(out, message == first ? ",\"warnings\":[" : ",", message);
    if (first) buffer_add_text(out, "]");
}

void warnings_free(Warnings *warnings) { buffer_free(&warnings->messages); }
