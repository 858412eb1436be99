/* Reads a recording one line at a time. The file may be plain text or zstd, whatever its name. A
 * byte-order mark, carriage returns and blank lines are skipped. Zeros at the end of the file,
 * which a power cut can leave in place of the last writes, count as a torn end. */
#pragma once

#include "recording/line.h"

typedef struct Reader Reader;

typedef struct {
    const char *text; /* Null-terminated, without its newline. Valid until the next read. */
    size_t size;
    uint64_t number; /* Lines count from 1, as in an editor. */
} RecordedLine;

typedef enum {
    READ_LINE,
    READ_END,
    READ_TORN,   /* The file ends inside a line or a zstd frame, as it may after a crash. */
    READ_FAILED, /* The file is damaged or unreadable. `error` names it and the line. */
} ReadStatus;

/* The path "-" is standard input. Returns NULL on failure; a missing file is ERROR_NOT_FOUND. */
Reader *reader_open(const char *path, Error *error);
void reader_close(Reader *reader);

ReadStatus reader_next(Reader *reader, RecordedLine *line, Error *error);

/* After READ_END or READ_TORN, returns the text that follows the last whole line. */
RecordedLine reader_remainder(const Reader *reader);

bool reader_is_compressed(const Reader *reader);
/* Returns the size at which the file could be truncated to end cleanly after the latest line.
 * Returns 0 if there is no such size, because the line has no newline or is not the last of its
 * frame. */
uint64_t reader_boundary(const Reader *reader);
