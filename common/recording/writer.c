#include "recording/writer.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/clock.h"
#include "base/text.h"

/* A rotated file's number goes before the extension, or at the start of a name that has none. */
static size_t number_offset(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t size = strlen(name) - (text_ends_with(name, ".zst") ? strlen(".zst") : 0);
    const char *dot = memrchr(name, '.', size);
    if (!dot) dot = strrchr(name, '.');
    return (size_t)((dot ? dot + 1 : name) - path);
}

void series_name(const char *path, uint64_t number, Buffer *out) {
    size_t offset = number_offset(path);
    buffer_clear(out);
    buffer_printf(out, "%.*s%06" PRIu64 ".%s", (int)offset, path, number, path + offset);
}

/* Returns the highest number among the rotated files of `path`, or 0 if there are none. */
static uint64_t series_last(const char *path) {
    assert(path[0] == '/');
    const char *name = strrchr(path, '/') + 1;
    Buffer text = {0};
    buffer_add(&text, path, (size_t)(name - path));
    DIR *folder = opendir(text.data);
    size_t offset = number_offset(name);
    uint64_t last = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strlen(entry->d_name) <= offset) continue;
        uint64_t number = strtoull(entry->d_name + offset, NULL, 10);
        series_name(name, number, &text);
        if (number > last && strcmp(text.data, entry->d_name) == 0) last = number;
    }
    if (folder) closedir(folder);
    buffer_free(&text);
    return last;
}

typedef struct {
    Ending *ending;
    uint64_t trailing_bytes;       /* The size of the text after the ending found so far. */
    uint64_t trailing_state_bytes; /* How much of that text leads up to a whole state. */
    uint64_t first;                /* The seq of the first line. */
} EndingSearch;

static bool scan_line(EndingSearch *search, const RecordedLine *line, uint64_t boundary,
                      Error *error) {
    Ending *ending = search->ending;
    LineHead head;
    if (!line_head(line->text, line->size, &head, error)) return false;
    if (line_is(&head, "checkpoint") && !label_read(line->text, line->size, &ending->label, error))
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
    search->trailing_state_bytes = search->trailing_bytes;
    if (boundary == 0) return true;
    search->trailing_bytes = search->trailing_state_bytes = 0;
    ending->seq = head.seq;
    ending->size = boundary;
    buffer_clear(&ending->state);
    buffer_add(&ending->state, line->text, line->size);
    return true;
}

/* Whether a file without one whole line is the start of a recording. */
static bool starts_like_recording(const char *path) {
    static const char START[] = "{\"type\":\"checkpoint\"";
    char start[sizeof START] = "";
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    size_t size = fread(start, 1, strlen(START), file);
    fclose(file);
    return memcmp(start, START, size) == 0;
}

static bool check_ending(const EndingSearch *search, ReadStatus status, const char *path,
                         Error *error) {
    const Ending *ending = search->ending;
    if (!ending->compressed) {
        return ending->label.every > 0 || starts_like_recording(path) ||
               error_invalid(error, "", "%s is not a recording", path);
    }
    /* A frame that another program compressed may hold days of states, which must not be dropped as
     * if they were a torn write. */
    return search->trailing_state_bytes <= (status == READ_TORN ? FRAME_BYTES : 0) ||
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
        error_prefix(error, "%s is %s: line %" PRIu64 ": ", path,
                     ending->label.every > 0 ? "damaged" : "not a recording", line.number);
        break;
    }
    reader_close(reader);
    /* In a file torn just after its opening, the lost line may be the checkpoint's own state. */
    bool torn = status == READ_TORN || search.trailing_bytes > 0;
    uint64_t every = ending->label.every;
    if (torn && ending->seq == 0 && ending->opening > 0 && every > 0 &&
        ending->opening % every == 0)
        ending->after = ending->opening - 1;
    return (status == READ_END || status == READ_TORN) &&
           check_ending(&search, status, path, error);
}

/* Compressed lines are gathered for this long, since zstd needs some text to work on. Plain lines
 * are written at once. */
#define FRAME_NS (NS_PER_S / 2)
#define SYNC_NS (5 * NS_PER_S)

struct Writer {
    char *path; /* For a regular file, this is absolute and has no symbolic links. */
    int descriptor;
    bool is_file, unsynced, has_states;
    ZSTD_CCtx *zstd; /* NULL for plain text. */
    Buffer waiting, frame;
    uint64_t size, flush_ns, sync_ns;
    int64_t begun_ms;
};

static bool fail(const Writer *writer, const char *action, Error *error) {
    return error_set(error, ERROR_UNAVAILABLE, "cannot %s %s: %s", action, writer->path,
                     strerror(errno));
}

static bool open_locked(Writer *writer, Error *error) {
    writer->descriptor = open(writer->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    struct stat opened, named;
    if (writer->descriptor < 0 || fstat(writer->descriptor, &opened) != 0)
        return fail(writer, "write", error);
    writer->is_file = S_ISREG(opened.st_mode);
    if (!writer->is_file) return true;
    bool locked = flock(writer->descriptor, LOCK_EX | LOCK_NB) == 0;
    if (!locked && errno != EWOULDBLOCK) return fail(writer, "lock", error);
    /* The lock is also free just after its holder has rotated the file, so the path must still name
     * the file that was locked. */
    return (locked && stat(writer->path, &named) == 0 && named.st_ino == opened.st_ino) ||
           error_set(error, ERROR_CONFLICT, "another recorder is writing %s", writer->path);
}

static int64_t creation_time_ms(int descriptor) {
    struct statx status;
    bool known = statx(descriptor, "", AT_EMPTY_PATH, STATX_BTIME, &status) == 0 &&
                 (status.stx_mask & STATX_BTIME);
    return known ? status.stx_btime.tv_sec * 1000 + status.stx_btime.tv_nsec / (int64_t)NS_PER_MS
                 : clock_utc_ms(clock_now_ns());
}

/* When the live file has no state, takes the ending from rotated file `number` instead. The live
 * file's own opening is kept only if it is not where that file ends. */
static bool continue_previous_file(Writer *writer, uint64_t number, Ending *ending, Error *error) {
    Buffer name = {0};
    series_name(writer->path, number, &name);
    Ending before = {0};
    bool ok = ending_find(name.data, &before, error);
    buffer_free(&name);
    bool follows =
        ending->opening == 0 ||
        (ending->opening == before.seq && strcmp(ending->label.history, before.label.history) == 0);
    if (ok && follows) {
        *ending = before;
        writer->size = 0;
    } else {
        buffer_free(&before.state);
    }
    return ok;
}

static bool resume_file(Writer *writer, Ending *ending, Error *error) {
    if (!ending_find(writer->path, ending, error)) return false;
    char *real = realpath(writer->path, NULL);
    if (!real) return fail(writer, "find", error);
    free(writer->path);
    writer->path = real;
    writer->size = ending->size;
    writer->has_states = ending->seq > 0;
    writer->begun_ms = creation_time_ms(writer->descriptor);
    uint64_t number = ending->seq == 0 ? series_last(writer->path) : 0;
    return number == 0 || continue_previous_file(writer, number, ending, error);
}

static bool start_compressing(Writer *writer, Error *error) {
    writer->zstd = ZSTD_createCCtx();
    if (!writer->zstd) return fail(writer, "compress", error);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    return true;
}

Writer *writer_open(const char *path, Ending *ending, Error *error) {
    Writer *writer = NEW(Writer);
    writer->path = memory_copy(path, strlen(path));
    bool ok =
        open_locked(writer, error) && (!writer->is_file || resume_file(writer, ending, error));
    bool compressed = writer->size > 0 ? ending->compressed : text_ends_with(path, ".zst");
    if (ok && (!compressed || start_compressing(writer, error))) return writer;
    writer_close(writer);
    return NULL;
}

void writer_close(Writer *writer) {
    if (!writer) return;
    if (writer->descriptor >= 0) close(writer->descriptor);
    ZSTD_freeCCtx(writer->zstd);
    buffer_free(&writer->waiting);
    buffer_free(&writer->frame);
    free(writer->path);
    free(writer);
}

bool writer_trim(Writer *writer, Error *error) {
    return !writer->is_file || ftruncate(writer->descriptor, (off_t)writer->size) == 0 ||
           fail(writer, "write", error);
}

bool writer_add(Writer *writer, const Buffer *lines, Error *error) {
    assert(lines->size > 0 && lines->data[lines->size - 1] == '\n');
    if (!writer->has_states) writer->begun_ms = clock_utc_ms(clock_now_ns());
    writer->has_states = true;
    buffer_add(&writer->waiting, lines->data, lines->size);
    return writer->waiting.size < FRAME_BYTES || writer_flush(writer, error);
}

bool writer_add_opening(Writer *writer, const Buffer *lines, Error *error) {
    buffer_add(&writer->waiting, lines->data, lines->size);
    return writer_sync(writer, error);
}

static bool compress(Writer *writer, Error *error) {
    size_t capacity = ZSTD_compressBound(writer->waiting.size);
    buffer_clear(&writer->frame);
    char *room = buffer_reserve(&writer->frame, capacity);
    size_t size =
        ZSTD_compress2(writer->zstd, room, capacity, writer->waiting.data, writer->waiting.size);
    if (ZSTD_isError(size))
        return error_set(error, ERROR_UNAVAILABLE, "cannot compress: %s", ZSTD_getErrorName(size));
    buffer_commit(&writer->frame, room + size);
    return true;
}

static bool append(Writer *writer, const Buffer *bytes, Error *error) {
    for (size_t done = 0; done < bytes->size;) {
        ssize_t written = write(writer->descriptor, bytes->data + done, bytes->size - done);
        if (written < 0) {
            fail(writer, "write", error);
            Error unused;
            writer_trim(writer, &unused);
            return false;
        }
        done += (size_t)written;
    }
    writer->size += bytes->size;
    writer->unsynced = writer->is_file;
    return true;
}

bool writer_flush(Writer *writer, Error *error) {
    if (writer->waiting.size == 0) return true;
    bool ok = writer->zstd ? compress(writer, error) && append(writer, &writer->frame, error)
                           : append(writer, &writer->waiting, error);
    if (ok) buffer_clear(&writer->waiting);
    return ok;
}

bool writer_sync(Writer *writer, Error *error) {
    if (!writer_flush(writer, error)) return false;
    if (writer->unsynced && fsync(writer->descriptor) != 0) return fail(writer, "write", error);
    writer->unsynced = false;
    return true;
}

bool writer_flush_if_due(Writer *writer, uint64_t now_ns, Error *error) {
    if (writer->waiting.size > 0 && (!writer->zstd || now_ns >= writer->flush_ns)) {
        writer->flush_ns = now_ns + FRAME_NS;
        if (!writer_flush(writer, error)) return false;
    }
    if (!writer->unsynced || now_ns < writer->sync_ns) return true;
    writer->sync_ns = now_ns + SYNC_NS;
    return writer_sync(writer, error);
}

bool writer_is_file(const Writer *writer) { return writer->is_file; }

bool writer_is_empty(const Writer *writer) { return writer->size + writer->waiting.size == 0; }

bool writer_has_states(const Writer *writer) { return writer->has_states; }

uint64_t writer_size(const Writer *writer) { return writer->size; }

uint64_t writer_waiting(const Writer *writer) { return writer->waiting.size; }

int64_t writer_begun_ms(const Writer *writer) { return writer->begun_ms; }

static bool open_next(Writer *writer, Error *error) {
    close(writer->descriptor);
    buffer_clear(&writer->waiting);
    writer->size = 0;
    writer->has_states = writer->unsynced = false;
    return open_locked(writer, error) &&
           (lseek(writer->descriptor, 0, SEEK_END) == 0 ||
            error_set(error, ERROR_CONFLICT, "something else has written %s", writer->path));
}

bool writer_rotate(Writer *writer, Error *error) {
    if (!writer->is_file || writer_is_empty(writer)) return true;
    if (!writer->has_states) {
        writer->size = 0;
        return writer_trim(writer, error);
    }
    if (!writer_sync(writer, error)) return false;
    Buffer name = {0};
    series_name(writer->path, series_last(writer->path) + 1, &name);
    /* If someone has already moved the file away, there is nothing to rename. */
    bool ok =
        rename(writer->path, name.data) == 0 || errno == ENOENT || fail(writer, "rename", error);
    buffer_free(&name);
    return ok && open_next(writer, error);
}

FilePlace writer_place(const Writer *writer) {
    struct stat opened, named;
    if (!writer->is_file || fstat(writer->descriptor, &opened) != 0) return FILE_IN_PLACE;
    if (opened.st_nlink == 0 || (uint64_t)opened.st_size < writer->size) return FILE_LOST;
    if (stat(writer->path, &named) != 0) return errno == ENOENT ? FILE_MOVED : FILE_IN_PLACE;
    return named.st_ino == opened.st_ino && named.st_dev == opened.st_dev ? FILE_IN_PLACE
                                                                          : FILE_MOVED;
}

bool writer_replace(Writer *writer, Error *error) {
    return (writer_place(writer) == FILE_LOST || writer_sync(writer, error)) &&
           open_next(writer, error);
}
