#include "recording/reader.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/text.h"

enum { CHUNK_BYTES = 1 << 17, MAGIC_BYTES = 4 };

struct Reader {
    char *path;
    int descriptor;
    ZSTD_DCtx *zstd; /* NULL for a plain file. */
    bool in_frame;
    Buffer raw; /* Bytes from the file. The first `raw_used` have been decoded. */
    size_t raw_used;
    uint64_t decoded; /* How many bytes of the file have been decoded in all. */
    Buffer text;      /* Decoded text. The first `text_used` bytes have been returned. */
    size_t text_used;
    uint64_t number, boundary;
};

/* Appends the next chunk of the file to `raw`. At the end of the file it appends nothing. */
static bool read_raw(Reader *reader, Error *error) {
    char *room = buffer_reserve(&reader->raw, CHUNK_BYTES);
    ssize_t got = read(reader->descriptor, room, CHUNK_BYTES);
    if (got < 0) return error_set(error, ERROR_UNAVAILABLE, "%s", strerror(errno));
    buffer_commit(&reader->raw, room + got);
    return true;
}

static bool detect_format(Reader *reader, Error *error) {
    size_t before;
    do {
        before = reader->raw.size;
        if (!read_raw(reader, error)) return false;
    } while (reader->raw.size > before && reader->raw.size < MAGIC_BYTES);
    Unpacker start = {.at = reader->raw.data, .left = reader->raw.size};
    uint32_t magic = unpack_u32(&start);
    if (magic != ZSTD_MAGICNUMBER &&
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START)
        return true;
    reader->zstd = ZSTD_createDCtx();
    return reader->zstd || error_set(error, ERROR_UNAVAILABLE, "out of memory");
}

Reader *reader_open(const char *path, Error *error) {
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_UNAVAILABLE,
                  "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    Reader *reader = NEW(Reader);
    reader->path = memory_copy(path, strlen(path));
    reader->descriptor = descriptor;
    buffer_add_text(&reader->text, "");
    if (detect_format(reader, error)) return reader;
    error_prefix(error, "cannot read %s: ", path);
    reader_close(reader);
    return NULL;
}

void reader_close(Reader *reader) {
    if (!reader) return;
    close(reader->descriptor);
    ZSTD_freeDCtx(reader->zstd);
    buffer_free(&reader->raw);
    buffer_free(&reader->text);
    free(reader->path);
    free(reader);
}

/* A power cut can leave zeros where the last writes should be. */
static bool only_zeros_remain(Reader *reader) {
    Error unused;
    while (reader->raw.size > 0) {
        for (size_t i = reader->raw_used; i < reader->raw.size; i++) {
            if (reader->raw.data[i] != 0) return false;
        }
        buffer_clear(&reader->raw);
        reader->raw_used = 0;
        if (!read_raw(reader, &unused)) return false;
    }
    return true;
}

/* Decodes a chunk. It stops at the end of a frame, so that reader_boundary() can report it. */
static ReadStatus decompress(Reader *reader, Error *error) {
    ZSTD_inBuffer in = {reader->raw.data, reader->raw.size, reader->raw_used};
    ZSTD_outBuffer out = {buffer_reserve(&reader->text, CHUNK_BYTES), CHUNK_BYTES, 0};
    size_t result = ZSTD_decompressStream(reader->zstd, &out, &in);
    if (ZSTD_isError(result)) {
        if (!reader->in_frame && only_zeros_remain(reader)) return READ_TORN;
        error_invalid(error, "", "the compressed data is damaged (%s)", ZSTD_getErrorName(result));
        return READ_FAILED;
    }
    if (out.pos == 0 && in.pos == reader->raw_used) return reader->in_frame ? READ_TORN : READ_END;
    buffer_commit(&reader->text, (char *)out.dst + out.pos);
    reader->decoded += in.pos - reader->raw_used;
    reader->raw_used = in.pos;
    reader->in_frame = result != 0;
    return READ_LINE;
}

/* Reads and decodes more of the file. READ_LINE here means that there may be more text. */
static ReadStatus read_more_text(Reader *reader, Error *error) {
    if (reader->raw_used == reader->raw.size) {
        buffer_clear(&reader->raw);
        reader->raw_used = 0;
        if (!read_raw(reader, error)) return READ_FAILED;
    }
    if (reader->zstd) return decompress(reader, error);
    buffer_add(&reader->text, reader->raw.data, reader->raw.size);
    reader->raw_used = reader->raw.size;
    reader->decoded += reader->raw.size;
    return reader->raw.size > 0 ? READ_LINE : READ_END;
}

/* Reads until `text` holds the whole next line, and gives its size including its newline. */
static ReadStatus find_line(Reader *reader, size_t *size, Error *error) {
    size_t searched = 0;
    for (;;) {
        const char *start = reader->text.data + reader->text_used;
        size_t left = reader->text.size - reader->text_used;
        const char *end = memchr(start + searched, '\n', left - searched);
        *size = end ? (size_t)(end - start) + 1 : left;
        /* A frame's last line waits for the frame's checksum, which may be in the next chunk. */
        if (end && (*size < left || !reader->in_frame)) return READ_LINE;
        if (left > LINE_MAX_BYTES) {
            error_set(error, ERROR_TOO_LARGE, "the line is longer than any message");
            return READ_FAILED;
        }
        searched = end ? left - 1 : left;
        if (reader->text_used > 0) buffer_consume(&reader->text, reader->text_used);
        reader->text_used = 0;
        ReadStatus status = read_more_text(reader, error);
        if (status == READ_TORN && end) return READ_LINE;
        if (status != READ_LINE) return status;
    }
}

/* Classifies the text after the last newline. A whole JSON object there is a line and not a torn
 * write, because an editor may have dropped the final newline. */
static ReadStatus classify_remainder(const Reader *reader, size_t size) {
    const char *rest = reader->text.data + reader->text_used;
    if (strspn(rest, " \t\r") >= size) return READ_END;
    Error unused;
    cJSON *json = json_parse(rest, size, &unused);
    bool whole = cJSON_IsObject(json);
    cJSON_Delete(json);
    return whole ? READ_LINE : READ_TORN;
}

static void take_line(Reader *reader, size_t size, RecordedLine *line) {
    assert(size > 0 && reader->text_used + size <= reader->text.size);
    char *text = reader->text.data + reader->text_used;
    reader->text_used += size;
    size_t left = reader->text.size - reader->text_used;
    bool clean = text[size - 1] == '\n' && (!reader->zstd || (left == 0 && !reader->in_frame));
    reader->boundary = clean ? reader->decoded - left : 0;
    while (size > 0 && text[size - 1] != 0 && strchr("\n\r\t ", text[size - 1])) size--;
    text[size] = 0;
    size_t mark = text_starts_with(text, UTF8_MARK) ? 3 : 0;
    *line = (RecordedLine){text + mark, size - mark, ++reader->number};
}

ReadStatus reader_next(Reader *reader, RecordedLine *line, Error *error) {
    do {
        size_t size;
        ReadStatus status = find_line(reader, &size, error);
        if (status == READ_END) status = classify_remainder(reader, size);
        if (status == READ_FAILED)
            error_prefix(error, "%s, line %" PRIu64 ": ", reader->path, reader->number + 1);
        if (status != READ_LINE) return status;
        take_line(reader, size, line);
    } while (line->size == 0);
    return READ_LINE;
}

bool reader_is_compressed(const Reader *reader) { return reader->zstd != NULL; }

uint64_t reader_boundary(const Reader *reader) { return reader->boundary; }

#define TYPE_FIRST "{\"type\":\""
#define SEQ_SECOND "\",\"seq\":"
enum { MAX_PLAIN_DIGITS = 15 };

/* Reads the type and seq without parsing, if the line starts exactly as the server writes it. */
static bool read_head_quickly(const char *text, LineHead *head) {
    if (!text_starts_with(text, TYPE_FIRST)) return false;
    const char *type = text + strlen(TYPE_FIRST);
    size_t length = strspn(type, "abcdefghijklmnopqrstuvwxyz");
    if (length >= sizeof head->type || !text_starts_with(type + length, SEQ_SECOND)) return false;
    const char *seq = type + length + strlen(SEQ_SECOND);
    size_t digits = strspn(seq, "0123456789");
    if (digits == 0 || digits > MAX_PLAIN_DIGITS || seq[digits] != ',') return false;
    text_copy(head->type, length + 1, type);
    head->seq = strtoull(seq, NULL, 10);
    return true;
}

bool line_head(const char *text, size_t size, LineHead *head, Error *error) {
    if (read_head_quickly(text, head)) return true;
    cJSON *message = json_parse(text, size, error);
    if (!message) return false;
    text_copy(head->type, sizeof head->type, json_get_string(message, "type", ""));
    double seq = json_get_number(message, "seq", -1);
    head->seq = seq >= 0 && seq <= JSON_MAX_COUNT ? (uint64_t)seq : NO_SEQ;
    cJSON_Delete(message);
    return head->type[0] != 0 || error_invalid(error, "type", "this is no message: it has no type");
}

bool line_is(const LineHead *head, const char *type) { return strcmp(head->type, type) == 0; }

bool label_read(const char *text, size_t size, RecordingLabel *label, Error *error) {
    cJSON *line = json_parse(text, size, error);
    bool ok =
        line &&
        json_string(json_get(line, "table"), "table", label->table, sizeof label->table, error) &&
        json_string(json_get(line, "history"), "history", label->history, sizeof label->history,
                    error) &&
        json_count(json_get(line, "every"), "every", 1, JSON_MAX_COUNT, &label->every, error);
    cJSON_Delete(line);
    return ok;
}
