#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum { CHUNK_SIZE = 65536 };

static bool read_error(const char *path, Error *error) {
    return error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_INVALID, "cannot read %s: %s",
                     path, strerror(errno));
}

static bool read_all(FILE *file, const char *path, size_t max_size, Buffer *out, Error *error) {
    for (size_t total = 0; !feof(file);) {
        char *room = buffer_reserve(out, CHUNK_SIZE);
        size_t size = fread(room, 1, CHUNK_SIZE, file);
        buffer_commit(out, room + size);
        if (ferror(file)) return read_error(path, error);
        total += size;
        if (total > max_size) {
            return error_set(error, ERROR_TOO_LARGE, "%s is over the limit of %zu bytes", path,
                             max_size);
        }
    }
    return true;
}

bool file_read(const char *path, size_t max_size, Buffer *out, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return read_error(path, error);
    bool ok = read_all(file, path, max_size, out, error);
    fclose(file);
    return ok;
}

#define DOS_END_OF_FILE '\x1a'
/* One byte of any of these encodings becomes at most this many bytes of UTF-8. */
enum { MAX_GROWTH = 3 };

static bool begins(const char *bytes, size_t size, const char *start, size_t start_size) {
    return size >= start_size && memcmp(bytes, start, start_size) == 0;
}

static const char *encoding_of(const char *bytes, size_t size) {
    if (begins(bytes, size, "\xff\xfe\0\0", 4) || begins(bytes, size, "\0\0\xfe\xff", 4))
        return "UTF-32";
    /* In UTF-16 each ASCII character has a zero byte, whose offset gives the byte order. A single
     * zero is only damage. */
    const char *zero = size > 0 ? memrchr(bytes, '\0', size) : NULL;
    if (zero && zero != memchr(bytes, '\0', size))
        return (zero - bytes) % 2 ? "UTF-16LE" : "UTF-16BE";
    bool utf8 = begins(bytes, size, UTF8_MARK, 3) || text_valid_length(bytes, size) == size;
    return utf8 ? "UTF-8" : "WINDOWS-1252";
}

/* On failure `out` has the text that came before the fault. */
static bool convert(const char *encoding, const char *bytes, size_t size, Buffer *out) {
    size_t room = MAX_GROWTH * size;
    char *from = (char *)bytes, *to = buffer_reserve(out, room);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &size, &to, &room);
        iconv_close(converter);
    }
    buffer_commit(out, to);
    return size == 0;
}

/* Removes any byte-order mark, makes every line end a line feed, and returns the number of the last
 * line. */
static size_t normalise(Buffer *text) {
    const char *from = text->data, *end = from + text->size;
    char *to = text->data;
    size_t line = 1;
    while (text_starts_with(from, UTF8_MARK)) from += strlen(UTF8_MARK);
    if (from < end && end[-1] == DOS_END_OF_FILE) end--;
    for (; from < end; from++) {
        if (from[0] == '\r' && from[1] == '\n') continue;
        *to = (char)(*from == '\r' ? '\n' : *from);
        line += *to++ == '\n';
    }
    buffer_commit(text, to);
    return line;
}

bool file_decode_text(const char *bytes, size_t size, Buffer *out, Error *error) {
    if (begins(bytes, size, "PK\3\4", 4) || begins(bytes, size, "\xd0\xcf\x11\xe0", 4)) {
        return error_invalid(error, "",
                             "this is not text but a workbook or an archive: save as CSV");
    }
    if (begins(bytes, size, "\x1f\x8b", 2) || begins(bytes, size, "\x28\xb5\x2f\xfd", 4))
        return error_invalid(error, "", "this is not text but a compressed file: unpack it first");
    const char *encoding = encoding_of(bytes, size);
    bool whole = convert(encoding, bytes, size, out);
    if (strlen(out->data) < out->size) return error_invalid(error, "", "this is not text");
    size_t line = normalise(out);
    return whole || error_invalid(error, "", "line %zu: this is not text in %s", line, encoding);
}

bool file_make_folders(const char *path, Error *error) {
    size_t length = strlen(path);
    char *part = memory_copy(path, length);
    bool ok = true;
    for (size_t end = 1; ok && end <= length; end++) {
        if (path[end] != '/' && end < length) continue;
        part[end] = '\0';
        if (mkdir(part, 0700) != 0 && errno != EEXIST)
            ok = error_set(error, ERROR_UNAVAILABLE, "cannot make %s: %s", part, strerror(errno));
        part[end] = path[end];
    }
    free(part);
    return ok;
}

bool file_check_folder(const char *path, Error *error) {
    char *copy = memory_copy(path, strlen(path)), *nearest = copy;
    struct stat status;
    int result;
    while ((result = lstat(nearest, &status)) != 0 && errno == ENOENT) nearest = dirname(nearest);
    if (result == 0) result = stat(nearest, &status);
    int cause = result != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (!cause && access(nearest, W_OK | X_OK) != 0) cause = errno;
    free(copy);
    return !cause ||
           error_set(error, ERROR_UNAVAILABLE, "cannot use %s: %s", path, strerror(cause));
}

const Asset *asset_find(const Asset *assets, const char *name) {
    for (const Asset *asset = assets; asset->name; asset++) {
        if (strcmp(asset->name, name) == 0) return asset;
    }
    return NULL;
}
