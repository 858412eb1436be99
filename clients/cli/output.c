#include "output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

__attribute__((format(printf, 3, 0))) static void
print_line(FILE *out, const char *before, const char *format, va_list arguments) {
    char line[1024];
    vsnprintf(line, sizeof line, format, arguments);
    text_make_printable(line);
    fprintf(out, "%s%s\n", before, line);
}

void output_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void output_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "carom: ", format, arguments);
    va_end(arguments);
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
