#include "recording/ending.h"

#include <inttypes.h>
#include <string.h>

#include "recording/reader.h"

typedef struct {
    Ending *ending;
    uint64_t trailing_bytes;       /* The size of the text after the ending found so far. */
    uint64_t trailing_state_bytes; /* How much of that text leads up to a whole state. */
    uint64_t earlier_state_bytes;  /* How much of it leads up to the state before that one. */
    uint64_t first;                /* The seq of the first line. */
} EndingSearch;

static bool scan_line(EndingSearch *search, const RecordedLine *line, uint64_t boundary,
                      Error *error) {
    Ending *ending = search->ending;
    LineHead head;
    if (!line_head(line->text, line->size, &head, error)) return false;
    if (line_is(&head, "checkpoint") && !label_parse(line->text, line->size, &ending->label, error))
        return false;
    if (ending->label.every == 0) return error_invalid(error, "", "expected a checkpoint");
    search->trailing_bytes += line->size;
    if (line->number == 1 && head.seq != NO_SEQ) ending->after = search->first = head.seq;
    if (line->number == 2 && line_is(&head, "scene") && boundary > 0) {
        ending->opening = search->first;
        ending->size = boundary;
        search->trailing_bytes = 0;
    }
    if (!line_is(&head, "state")) return true;
    if (head.seq == NO_SEQ) return error_invalid(error, "seq", "a state has no seq");
    if (head.seq > 0 && head.seq == search->first) ending->after = head.seq - 1;
    search->earlier_state_bytes = search->trailing_state_bytes;
    search->trailing_state_bytes = search->trailing_bytes;
    if (boundary == 0) return true;
    search->trailing_bytes = search->trailing_state_bytes = search->earlier_state_bytes = 0;
    ending->seq = head.seq;
    ending->size = boundary;
    buffer_clear(&ending->state);
    buffer_add(&ending->state, line->text, line->size);
    return true;
}

/* Whether a file without one whole line is the start of a recording. */
static bool starts_like_recording(RecordedLine text) {
    static const char START[] = "{\"type\":\"checkpoint\"";
    return memcmp(text.text, START, text.size < strlen(START) ? text.size : strlen(START)) == 0;
}

static bool check_ending(const EndingSearch *search, const Reader *reader, ReadStatus status,
                         const char *path, Error *error) {
    const Ending *ending = search->ending;
    if (!ending->compressed) {
        return ending->label.every > 0 || starts_like_recording(reader_remainder(reader)) ||
               error_invalid(error, "", "%s is not a recording", path);
    }
    /* A frame that another program compressed may hold days of states, which must not be dropped as
     * if they were a torn write. In a frame of ours, only the last state can pass FRAME_BYTES. */
    bool droppable = status == READ_TORN ? search->earlier_state_bytes <= FRAME_BYTES
                                         : search->trailing_state_bytes == 0;
    return droppable ||
           error_invalid(error, "",
                         "%s ends in a frame that cannot be added to; decompress it first", path);
}

bool ending_find(const char *path, Ending *ending, Error *error) {
    Reader *reader = reader_open(path, error);
    if (!reader) return false;
    ending->compressed = reader_is_compressed(reader);
    EndingSearch search = {.ending = ending};
    RecordedLine line;
    ReadStatus status;
    while ((status = reader_next(reader, &line, error)) == READ_LINE) {
        if (scan_line(&search, &line, reader_boundary(reader), error)) continue;
        const char *verdict = error->code == ERROR_UNAVAILABLE ? "cannot be read"
                              : ending->label.every > 0        ? "is damaged"
                                                               : "is not a recording";
        error_prefix(error, "%s %s: line %" PRIu64 ": ", path, verdict, line.number);
        break;
    }
    /* In a file torn just after its opening, the lost line may be the checkpoint's own state. */
    bool torn = status == READ_TORN || search.trailing_bytes > 0;
    uint64_t every = ending->label.every;
    if (torn && ending->seq == 0 && ending->opening > 0 && every > 0 &&
        ending->opening % every == 0)
        ending->after = ending->opening - 1;
    bool ok = (status == READ_END || status == READ_TORN) &&
              check_ending(&search, reader, status, path, error);
    reader_close(reader);
    return ok;
}

void ending_clear(Ending *ending) {
    buffer_free(&ending->state);
    *ending = (Ending){0};
}
