#include "journal/commit_count.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"

/* The file holds the count and its checksum at a fixed width, so each write replaces the last. */
enum { COUNT_DIGITS = 20, COUNT_LINE_SIZE = COUNT_DIGITS + 18 };

static void format_commit_count(char line[COUNT_LINE_SIZE + 1], int64_t count) {
    snprintf(line, COUNT_DIGITS + 1, "%020" PRId64, count);
    snprintf(line + COUNT_DIGITS, COUNT_LINE_SIZE + 1 - COUNT_DIGITS, " %016" PRIx64 "\n",
             pack_checksum(line, COUNT_DIGITS));
}

bool commit_count_read(int folder, int64_t *count) {
    char line[COUNT_LINE_SIZE + 1] = "", expected[COUNT_LINE_SIZE + 1];
    int file = openat(folder, COMMIT_COUNT_NAME, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool whole = read(file, line, COUNT_LINE_SIZE) == COUNT_LINE_SIZE;
    close(file);
    *count = strtoll(line, NULL, 10);
    format_commit_count(expected, *count);
    return whole && strcmp(line, expected) == 0;
}

bool commit_count_write(int file, int64_t count) {
    char line[COUNT_LINE_SIZE + 1];
    format_commit_count(line, count);
    return pwrite(file, line, COUNT_LINE_SIZE, 0) == COUNT_LINE_SIZE;
}

int commit_count_open(int folder, int64_t count) {
    int file = openat(folder, COMMIT_COUNT_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0) return -1;
    if (commit_count_write(file, count) && fsync(file) == 0 && fsync(folder) == 0) return file;
    int cause = errno;
    close(file);
    errno = cause;
    return -1;
}
