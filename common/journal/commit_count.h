/* A small file beside the database counts its commits. SQLite treats damage in its write-ahead
 * log as the end of that log, so only a count kept outside can show that commits were lost. The
 * count is written after each commit and is not synced, so it may lag behind the database but is
 * never ahead of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COMMIT_COUNT_NAME "journal.commits"

/* Returns false if the file is missing or holds no valid count. */
bool commit_count_read(int folder, int64_t *count);
/* Creates the file if needed, and syncs `count` to it. Returns a descriptor, or -1 with errno. */
int commit_count_open(int folder, int64_t count);
bool commit_count_write(int file, int64_t count);
