#include "output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void output_line(const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text_make_printable(line);
    puts(line);
}

void output_json(const cJSON *json) {
    Buffer text = {0};
    json_write(&text, json);
    puts(text.data);
    buffer_free(&text);
}

void output_position(const char *before, const cJSON *status) {
    const char *reason = json_get_string(status, "reason", "");
    output_line("%s%s at tick %.0f, t = %.10g, in run %.0f%s%s", before,
                cJSON_IsTrue(json_get(status, "running")) ? "running" : "paused",
                json_get_number(status, "tick", 0), json_get_number(status, "t", 0),
                json_get_number(status, "run", 0), *reason ? ": " : "", reason);
}

bool output_flush(Error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set(error, ERROR_UNAVAILABLE, "cannot write the output: %s", strerror(errno));
}
