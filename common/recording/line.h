/* Parses one line of a recording, in little more memory than its text takes. */
#pragma once

#include "base/json.h"

enum { LINE_TYPE_SIZE = 24 };
#define NO_SEQ UINT64_MAX

/* Parses as json_parse_lazy() does, leaving the list of balls as text. A line that holds far more
 * values than any message, apart from its balls, is refused before a tree is built for them. */
cJSON *line_parse(const char *text, size_t size, Error *error);
/* Parses a state at least as far as its hash. It stops there if the server's layout allows. */
cJSON *line_parse_status(const char *text, size_t size, Error *error);

/* The fields that identify a line's message. */
typedef struct {
    char type[LINE_TYPE_SIZE];
    uint64_t seq; /* NO_SEQ if the message has none. */
} LineHead;

/* Fails unless the line is a message. A line that starts as the server writes it is read only as
 * far as its seq, so the rest may still be damaged. `text` must be null-terminated. */
bool line_head(const char *text, size_t size, LineHead *head, Error *error);
bool line_is(const LineHead *head, const char *type);
/* Whether the line is a `collision`, a `wall_hit` or a `pocket`. */
bool line_is_event(const LineHead *head);

/* The fields of a checkpoint line that identify the recording that it is in. */
typedef struct {
    char table[65], history[65];
    uint64_t every; /* The recording has the states whose seq is a multiple of this. */
    bool events;    /* It has every collision and wall hit. */
} RecordingLabel;

bool label_read(const cJSON *checkpoint, RecordingLabel *label, Error *error);
bool label_parse(const char *text, size_t size, RecordingLabel *label, Error *error);
