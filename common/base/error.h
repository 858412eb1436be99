/* An error, with a message that tells the user what to correct. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum {
    ERROR_NONE,
    ERROR_INVALID,
    ERROR_UNAUTHORIZED,
    ERROR_FORBIDDEN,
    ERROR_NOT_FOUND,
    ERROR_CONFLICT,
    ERROR_CANCELLED,
    ERROR_TOO_LARGE,
    ERROR_BUSY,
    ERROR_UNAVAILABLE,
} ErrorCode;

typedef struct {
    ErrorCode code;
    char field[64];    /* The key at fault, or "". */
    char message[512]; /* One line of valid UTF-8 without control characters, whatever it quotes. */
    bool has_items;    /* The field is a list, and `items` are the indices at fault in it. */
    uint32_t items[2]; /* They are equal if only one item is at fault. */
} Error;

/* Each of these fills `error` and returns false, so that failing takes one statement. Their
 * arguments may point into `error`. */
PRINTF_LIKE(3) bool error_set(Error *error, ErrorCode code, const char *format, ...);
/* Sets ERROR_INVALID, with `field` as the key at fault. */
PRINTF_LIKE(3) bool error_invalid(Error *error, const char *field, const char *format, ...);
/* Puts text, such as a file's name, before the existing message. */
PRINTF_LIKE(2) bool error_prefix(Error *error, const char *format, ...);
/* Adds text after the existing message. */
PRINTF_LIKE(2) bool error_append(Error *error, const char *format, ...);
/* Records which items of a list are at fault, keeping the code and the message. */
bool error_blame_items(Error *error, uint32_t first, uint32_t second);

/* This is for messages: it names an item of the list `key`, as in groups[2] ("hot"), or without its
 * name if that is empty. The text is valid to the end of the statement. */
typedef struct {
    char text[112];
} ItemLabel;
ItemLabel item_label(const char *key, uint32_t index, const char *name);
/* Puts that label before the message, and the item before the field, as in groups[2].radius. */
bool error_blame_item(Error *error, const char *key, uint32_t index, const char *name);

/* Returns the code as the protocol spells it, such as "not_found". */
const char *error_code_name(ErrorCode code);
int error_http_status(ErrorCode code);
