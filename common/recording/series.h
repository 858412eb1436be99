/* Names and finds the files into which a recording has been rotated, by the recorder itself or by
 * a program such as logrotate. Each `path` is the live file's. To find files, it must be absolute.
 */
#pragma once

#include "base/buffer.h"

/* Sets `out` to the name of a rotated file, such as log.000001.jsonl.zst for log.jsonl.zst. A shell
 * lists these names in order, and before the name of the live file. */
void series_name(const char *path, uint64_t number, Buffer *out);
/* Returns the highest number among those files, or 0 if there are none. */
uint64_t series_last(const char *path);

/* Sets `out` to the file that logrotate has made from the live one most recently, such as
 * log.jsonl.1, log.jsonl.1.gz or log.jsonl-20270101. Returns when it was last written or renamed,
 * in milliseconds of UTC, or 0 if there is no such file. */
int64_t series_find_logrotated(const char *path, Buffer *out);

/* Sets `out` to the largest other file in the folder that begins with the bytes of `start` and has
 * at most `max_size` bytes. Returns whether there is one. */
bool series_find_copy(const char *path, const Buffer *start, uint64_t max_size, Buffer *out);

/* Returns when a file was last written, in nanoseconds of UTC, or 0 if it is missing. */
uint64_t series_written_ns(const char *name);
