#include "journal/tally.h"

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

bool tally_read(int folder, int64_t *count) {
    char line[LINE_SIZE + 1] = "", expected[LINE_SIZE + 1];
    int tally = openat(folder, TALLY_NAME, O_RDONLY | O_CLOEXEC);
    if (tally < 0) return false;
    bool whole = read(tally, line, LINE_SIZE) == LINE_SIZE;
    close(tally);
    *count = strtoll(line, NULL, 10);
    write_line(expected, *count);
    return whole && strcmp(line, expected) == 0;
}

int tally_open(int folder, int64_t count) {
    int tally = openat(folder, TALLY_NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (tally < 0) return -1;
    if (tally_write(tally, count) && fsync(tally) == 0 && fsync(folder) == 0) return tally;
    int cause = errno;
    close(tally);
    errno = cause;
    return -1;
}

bool tally_write(int tally, int64_t count) {
    char line[LINE_SIZE + 1];
    write_line(line, count);
    return pwrite(tally, line, LINE_SIZE, 0) == LINE_SIZE;
}
