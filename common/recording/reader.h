/* Reads a recording one line at a time. The file may be plain text or zstd, whatever its name. A
 * byte-order mark, carriage returns and blank lines are skipped. */
#pragma once

#include "base/json.h"

enum { LINE_MAX_BYTES = 1 << 29, LINE_TYPE_SIZE = 24 };
#define NO_SEQ UINT64_MAX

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

bool reader_is_compressed(const Reader *reader);
/* Returns the size at which the file could be truncated to end cleanly after the latest line.
 * Returns 0 if there is no such size, because the line has no newline or is not the last of its
 * frame. */
uint64_t reader_boundary(const Reader *reader);

/* The fields that identify a line's message. */
typedef struct {
    char type[LINE_TYPE_SIZE];
    uint64_t seq; /* NO_SEQ if the message has none. */
} LineHead;

/* Fails unless the line is a message. A line that starts as the server writes it is read only as
 * far as its seq, so the rest may still be damaged. `text` must be null-terminated. */
bool line_head(const char *text, size_t size, LineHead *head, Error *error);
bool line_is(const LineHead *head, const char *type);

/* The fields of a checkpoint line that identify the recording that it is in. */
typedef struct {
    char table[65], history[65];
    uint64_t every; /* The recording has the states whose seq is a multiple of this. */
} RecordingLabel;

bool label_read(const char *text, size_t size, RecordingLabel *label, Error *error);
