/* What the fuzz targets share. A target aborts when the code under it breaks a promise. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition, ...) ((condition) ? (void)0 : fuzz_fail(#condition, __VA_ARGS__))
__attribute__((noreturn))
PRINTF_LIKE(2) void fuzz_fail(const char *condition, const char *format, ...);

/* Returns `ok`. If that is false, `error` must be a refusal that is fit to show and to send. */
bool fuzz_accepted(bool ok, const Error *error);
/* Valid UTF-8 without control characters. */
void fuzz_require_printable(const char *text);
/* Each line must be JSON. Leaves `lines` empty. */
void fuzz_require_json(Buffer *lines);

/* The path of a file in memory, which holds these bytes until the next call. */
const char *fuzz_file(const void *bytes, size_t size);

typedef struct {
    const uint8_t *at;
    size_t left;
} Input;

/* 0 once the input has run out. */
uint8_t input_byte(Input *input);
/* The next line, or NULL. It is a block of its own, so that a read past its terminator is caught.
 * The caller frees it. `size` may be NULL. */
char *input_line(Input *input, size_t *size);
