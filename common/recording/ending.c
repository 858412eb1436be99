#include "recording/ending.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "recording/reader.h"

typedef struct {
    Ending *ending;
    uint64_t loose_bytes;  /* Text after the ending. */
    uint64_t loose_states; /* How much of that leads up to a state. */
    uint64_t first;        /* The seq of the first line. */
} Search;

static bool take(Search *search, const RecordedLine *line, uint64_t boundary, Error *error) {
    Ending *ending = search->ending;
    LineHead head;
    if (!line_head(line->text, line->size, &head, error)) return false;
    if (line_is(&head, "checkpoint") && !label_read(line->text, line->size, &ending->label, error))
        return false;
    if (ending->label.every == 0) return error_invalid(error, "", "expected a checkpoint");
    search->loose_bytes += line->size;
    if (line->number == 1 && head.seq != NO_SEQ) ending->after = search->first = head.seq;
    if (line->number == 2 && line_is(&head, "scene") && boundary > 0) {
        ending->opening = search->first;
        ending->size = boundary;
        search->loose_bytes = 0;
    }
    if (!line_is(&head, "state")) return true;
    if (head.seq == NO_SEQ) return error_invalid(error, "seq", "a state has no seq");
    if (head.seq > 0 && head.seq == search->first) ending->after = head.seq - 1;
    search->loose_states = search->loose_bytes;
    if (boundary == 0) return true;
    search->loose_bytes = search->loose_states = 0;
    ending->seq = head.seq;
    ending->size = boundary;
    buffer_clear(&ending->state);
    buffer_add(&ending->state, line->text, line->size);
    return true;
}

/* Whether a file without one whole line is the start of a recording. */
static bool begins_well(const char *path) {
    static const char START[] = "{\"type\":\"checkpoint\"";
    char start[sizeof START] = "";
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    size_t size = fread(start, 1, strlen(START), file);
    fclose(file);
    return memcmp(start, START, size) == 0;
}

static bool judge(const Search *search, ReadStatus status, const char *path, Error *error) {
    const Ending *ending = search->ending;
    if (!ending->compressed) {
        return ending->label.every > 0 || begins_well(path) ||
               error_invalid(error, "", "%s is not a recording", path);
    }
    /* Another program's frame may hold days of states, which must not be dropped as a tear. */
    return search->loose_states <= (status == READ_TORN ? FRAME_BYTES : 0) ||
           error_invalid(error, "",
                         "%s ends in a frame that cannot be added to; decompress it first", path);
}

bool ending_find(const char *path, Ending *ending, Error *error) {
    Reader *reader = reader_open(path, error);
    if (!reader) return false;
    ending->compressed = reader_is_compressed(reader);
    Search search = {.ending = ending};
    RecordedLine line;
    ReadStatus status;
    while ((status = reader_next(reader, &line, error)) == READ_LINE) {
        if (take(&search, &line, reader_boundary(reader), error)) continue;
        error_prefix(error, "%s is %s: line %" PRIu64 ": ", path,
                     ending->label.every > 0 ? "damaged" : "not a recording", line.number);
        break;
    }
    reader_close(reader);
    /* What was torn from an opening may have been the checkpoint's own state. */
    bool torn = status == READ_TORN || search.loose_bytes > 0;
    uint64_t every = ending->label.every;
    if (torn && ending->seq == 0 && ending->opening > 0 && every > 0 &&
        ending->opening % every == 0)
        ending->after = ending->opening - 1;
    return (status == READ_END || status == READ_TORN) && judge(&search, status, path, error);
}
