#include <string.h>

#include "base/text.h"
#include "recording/reader.h"

#define TYPE_FIRST "{\"type\":\""
#define SEQ_SECOND "\",\"seq\":"
enum { MAX_PLAIN_DIGITS = 15 };

static bool read_as_written(const char *text, LineHead *head) {
    if (!text_starts_with(text, TYPE_FIRST)) return false;
    const char *type = text + strlen(TYPE_FIRST);
    size_t length = strspn(type, "abcdefghijklmnopqrstuvwxyz");
    if (length >= sizeof head->type || !text_starts_with(type + length, SEQ_SECOND)) return false;
    const char *seq = type + length + strlen(SEQ_SECOND);
    size_t digits = strspn(seq, "0123456789");
    if (digits == 0 || digits > MAX_PLAIN_DIGITS || seq[digits] != ',') return false;
    text_copy(head->type, length + 1, type);
    head->seq = strtoull(seq, NULL, 10);
    return true;
}

bool line_head(const char *text, size_t size, LineHead *head, Error *error) {
    if (read_as_written(text, head)) return true;
    cJSON *message = json_parse(text, size, error);
    if (!message) return false;
    text_copy(head->type, sizeof head->type, json_get_string(message, "type", ""));
    double seq = json_get_number(message, "seq", -1);
    head->seq = seq >= 0 && seq <= JSON_MAX_COUNT ? (uint64_t)seq : NO_SEQ;
    cJSON_Delete(message);
    return head->type[0] != 0 || error_invalid(error, "type", "this is no message: it has no type");
}

bool line_is(const LineHead *head, const char *type) { return strcmp(head->type, type) == 0; }
