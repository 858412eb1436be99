#include "journal/commit_count.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pack.h"

/* The count and its checksum, in a fixed width so that each line covers the one before. */
enum { DIGITS = 20, LINE_SIZE = DIGITS + 18 };

static void write_line(char line[LINE_SIZE + 1], int64_t count) {
    snprintf(line, DIGITS + 1, "%020" PRId64, count);
    snprintf(line + DIGITS, LINE_SIZE + 1 - DIGITS, " %016" PRIx64 "\n",
             pack_checksum(line, DIGITS));
}

bool commit_count_read(int folder, int64_t *count) {
    char line[LINE_SIZE + 1] = "", expected[LINE_SIZE + 1];
    int commit_count = openat(folder, TALLY_NAME, O_RDONLY | O_CLOEXEC);
    if (commit_count < 0) return false;
    bool whole = read(commit_count, line, LINE_SIZE) == LINE_SIZE;
    close(commit_count);
    *count = strtoll(line, NULL, 10);
    write_line(expected, *count);
    return whole && strcmp(line, expected) == 0;
}

int commit_count_open(int folder, int64_t count) {
    int commit_count = openat(folder, TALLY_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (commit_count < 0) return -1;
    if (commit_count_write(commit_count, count) && fsync(commit_count) == 0 && fsync(folder) == 0)
        return commit_count;
    int cause = errno;
    close(commit_count);
    errno = cause;
    return -1;
}

bool commit_count_write(int commit_count, int64_t count) {
    char line[LINE_SIZE + 1];
    write_line(line, count);
    return pwrite(commit_count, line, LINE_SIZE, 0) == LINE_SIZE;
}
