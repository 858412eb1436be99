#include "base/token.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define WHITE_SPACE " \t\r\n"

bool token_parse(const char *text, Token *token, Error *error) {
    text += strspn(text, WHITE_SPACE);
    size_t length = 0;
    while (text[length] > ' ' && text[length] < 0x7f) length++;
    const char *rest = text + length;
    if (length == 0 || length >= TOKEN_SIZE || rest[strspn(rest, WHITE_SPACE)] != '\0') {
        return error_invalid(error, "token",
                             "a token must be one word of 1 to %d printable ASCII characters",
                             TOKEN_SIZE - 1);
    }
    *token = (Token){0};
    memcpy(token->text, text, length);
    return true;
}

bool token_read_file(const char *path, Token *token, Error *error) {
    Buffer file = {0};
    bool ok = file_read(path, 4096, &file, error);
    if (ok && strlen(file.data) < file.size) {
        ok = error_invalid(error, "token", "%s is not plain text; save it as UTF-8, not UTF-16",
                           path);
    }
    if (ok) {
        const char *text = file.data + (text_starts_with(file.data, UTF8_MARK) ? 3 : 0);
        ok = token_parse(text, token, error) || error_prefix(error, "%s: ", path);
    }
    buffer_free(&file);
    return ok;
}

bool token_matches(const Token *a, const Token *b) {
    /* It is volatile so that the compiler cannot stop the loop at the first difference. */
    volatile char difference = 0;
    for (size_t i = 0; i < TOKEN_SIZE; i++)
        difference = (char)(difference | (a->text[i] ^ b->text[i]));
    return difference == 0 && a->text[0] != '\0';
}
