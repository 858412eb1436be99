/* Access tokens, which are 1 to 255 characters of printable ASCII without spaces. */
#pragma once

#include "base/error.h"

enum { TOKEN_SIZE = 256 };

/* The text is padded with zeros, so that a comparison takes the same time whatever its length. A
 * token of all zeros means that there is none. */
typedef struct {
    char text[TOKEN_SIZE];
} Token;

/* These ignore white space round the token. Their errors never quote it. */
bool token_parse(const char *text, Token *token, Error *error);
bool token_read_file(const char *path, Token *token, Error *error);

/* Compares in constant time. An absent token matches nothing, not even another absent one. */
bool token_matches(const Token *a, const Token *b);
