/* Access tokens: 1 to 255 characters of printable ASCII, without spaces. */
#pragma once

#include "base/error.h"

enum { TOKEN_SIZE = 256 };

/* Padded with zeros, so that comparing takes the same time whatever the length. All zeros is no
 * token. */
typedef struct {
    char text[TOKEN_SIZE];
} Token;

/* Ignores white space around it. Errors never quote it. */
bool token_parse(const char *text, Token *token, Error *error);
bool token_read_file(const char *path, Token *token, Error *error);

/* In constant time. No token matches nothing. */
bool token_matches(const Token *a, const Token *b);
