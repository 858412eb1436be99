/* The names of a recording's finished files: log.000001.jsonl.zst and so on for log.jsonl.zst,
 * which a shell lists in order, and before it. */
#pragma once

#include "base/buffer.h"

/* Replaces the contents of `out`. */
void series_name(const char *path, uint64_t number, Buffer *out);
/* The highest number in use beside `path`, which must be absolute; 0 if there is none. */
uint64_t series_last(const char *path);
