#include "base/json_meter.h"

#include <string.h>

/* Follows the text `"KEY":`. This runs before `c` changes `meter->quoted`. */
static void match_key(JsonMeter *meter, const char *key, char c) {
    if (!meter->quoted && (c == ' ' || c == '\t' || c == '\r' || c == '\n')) return;
    size_t length = strlen(key), at = meter->matched;
    if (!meter->quoted && c == '"') {
        meter->matched = 1;
    } else if (at >= 1 && at <= length + 2) {
        int expected = at <= length ? key[at - 1] : at == length + 1 ? '"' : ':';
        meter->matched = c == expected ? at + 1 : 0;
    } else {
        meter->matched = 0;
    }
}

static void begin_item(JsonMeter *meter) {
    meter->items++;
    meter->item_size = 0;
}

/* Takes a character that is outside any string. */
static void follow_structure(JsonMeter *meter, const char *key, char c) {
    if (c == '[' && meter->lists++ == 0) {
        meter->lazy = meter->matched == strlen(key) + strlen("\"\":");
        meter->matched = 0;
        if (meter->lazy) begin_item(meter);
    } else if (c == ']' && meter->lists > 0 && --meter->lists == 0) {
        meter->lazy = false;
    } else if (meter->lazy) {
        meter->objects += c == '{';
        meter->objects -= c == '}' && meter->objects > 0;
        if (c == ',' && meter->lists == 1 && meter->objects == 0) begin_item(meter);
    }
}

void json_meter_add(JsonMeter *meter, const char *key, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char c = bytes[i];
        if (!meter->quoted) follow_structure(meter, key, c);
        if (meter->lists == 0) match_key(meter, key, c);
        if (c == '"' && !meter->escaped) meter->quoted = !meter->quoted;
        meter->escaped = meter->quoted && c == '\\' && !meter->escaped;
        if (meter->lazy && meter->item_size++ < JSON_LISTED_ITEM_BYTES) meter->listed++;
    }
    meter->size += size;
}
