/* Reads a recording's lines in turn, holding one at a time. The file may be plain or zstd, whatever
 * its name; a byte-order mark, carriage returns and blank lines are passed over. */
#pragma once

#include "base/json.h"

enum { LINE_MAX_BYTES = 1 << 29, LINE_TYPE_SIZE = 24 };
#define NO_SEQ UINT64_MAX

typedef struct Reader Reader;

typedef struct {
    const char *text; /* Without its end, then a zero byte. It lasts until the next read. */
    size_t size;
    uint64_t number; /* From 1, as an editor counts. */
} RecordedLine;

typedef enum {
    READ_LINE,
    READ_END,
    READ_TORN,   /* The end, but in the middle of a line or a frame, as a crash leaves a file. */
    READ_FAILED, /* Damaged or unreadable; `error` names the file and the line. */
} ReadStatus;

/* "-" is standard input. NULL on failure, with ERROR_NOT_FOUND if the file is missing. */
Reader *reader_open(const char *path, Error *error);
void reader_close(Reader *reader);

ReadStatus reader_next(Reader *reader, RecordedLine *line, Error *error);

bool reader_is_compressed(const Reader *reader);
/* If the file could be cut just after the latest line and be whole, the size that it would then
 * have. Else 0: the line has no end, or is not the last of its frame. */
uint64_t reader_boundary(const Reader *reader);

typedef struct {
    char type[LINE_TYPE_SIZE];
    uint64_t seq; /* NO_SEQ if it has none. */
} LineHead;

/* Fails unless the line is a message. One that starts as the server writes it is read no further
 * than its seq, so the rest may yet be damaged. `text` must be followed by a zero byte. */
bool line_head(const char *text, size_t size, LineHead *head, Error *error);
bool line_is(const LineHead *head, const char *type);

/* What a checkpoint line says of the recording that it is in. */
typedef struct {
    char table[65], history[65];
    uint64_t every;
} Label;

bool label_read(const char *text, size_t size, Label *label, Error *error);
