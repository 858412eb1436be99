/* Measures JSON text as it arrives, to tell how much of it json_parse_lazy() will leave as text.
 * The text need not be valid: the counts then hold for all that the parser reads before it fails.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Only this many bytes of each item count as listed, since an item is parsed into a tree. */
enum { JSON_LISTED_ITEM_BYTES = 512 };

/* `JsonMeter meter = {0}` has seen no text. */
typedef struct {
    uint64_t size;   /* All the bytes so far. */
    uint64_t listed; /* Those of them that are in lazy lists. */
    uint64_t items;  /* The items of those lists. An empty list counts as having one. */

    /* The rest is private. */
    uint64_t lists, objects; /* The open lists, and the open objects inside a lazy list. */
    size_t item_size;
    size_t matched; /* How many characters of the key have been seen, with its quotes and colon. */
    bool quoted, escaped, lazy;
} JsonMeter;

/* Measures the next `size` bytes. `key` is as for json_parse_lazy(), and the same in each call. */
void json_meter_add(JsonMeter *meter, const char *key, const char *bytes, size_t size);
