/* A count of commits in a small file beside the database. SQLite takes damage in its log for the
 * log's end, so only a count kept outside can show that commits are gone. It is written after each
 * commit and not synced: it may lag behind the database, but never leads it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TALLY_NAME "journal.commits"

/* `folder` is a descriptor. False if the file is missing or holds no count. */
bool commit_count_read(int folder, int64_t *count);
/* Makes the file if need be, and waits for the disk to have `count`. Gives a descriptor for
 * tally_write(), or -1 and sets errno. */
int commit_count_open(int folder, int64_t count);
bool commit_count_write(int commit_count, int64_t count);
