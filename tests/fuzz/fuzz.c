#include "fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"

/* The linker puts this in place of entropy_u32(), so that an input always does the same. */
uint32_t fixed_entropy(void) __asm__("__wrap_entropy_u32");
uint32_t fixed_entropy(void) { return 7; }

/* Inputs are small, and a short quarantine spares the kernel most of its work. */
const char *asan_options(void) __asm__("__asan_default_options");
const char *asan_options(void) { return "quarantine_size_mb=16:malloc_context_size=8"; }

void fuzz_fail(const char *condition, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "BROKEN: %s: ", condition);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

void fuzz_require_printable(const char *text) {
    char *copy = memory_copy(text, strlen(text));
    text_make_printable(copy);
    REQUIRE(strcmp(copy, text) == 0, "unfit to show: %s", copy);
    free(copy);
}

bool fuzz_accepted(bool ok, const Error *error) {
    if (ok) return true;
    REQUIRE(error->code != ERROR_NONE && error->message[0], "a refusal gives no cause");
    fuzz_require_printable(error->message);
    fuzz_require_printable(error->field);
    return false;
}

void fuzz_require_json(Buffer *lines) {
    Input input = {(const uint8_t *)lines->data, lines->size};
    size_t size;
    for (char *line; (line = input_line(&input, &size)); free(line)) {
        Error error;
        cJSON *json = json_parse(line, size, &error);
        REQUIRE(json, "%s in %s", error.message, line);
        cJSON_Delete(json);
    }
    buffer_free(lines);
}

const char *fuzz_file(const void *bytes, size_t size) {
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    REQUIRE(ftruncate(descriptor, (off_t)size) == 0 &&
                pwrite(descriptor, bytes, size, 0) == (ssize_t)size,
            "cannot write %s", path);
    return path;
}

uint8_t input_byte(Input *input) {
    if (input->left == 0) return 0;
    input->left--;
    return *input->at++;
}

char *input_line(Input *input, size_t *size) {
    if (input->left == 0) return NULL;
    const uint8_t *end = memchr(input->at, '\n', input->left);
    size_t length = end ? (size_t)(end - input->at) : input->left;
    char *line = memory_copy(input->at, length);
    input->at += length + (end != NULL);
    input->left -= length + (end != NULL);
    if (size) *size = length;
    return line;
}
