#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { CHUNK_SIZE = 65536 };

static bool unreadable(const char *path, Error *error) {
    return error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_INVALID, "cannot read %s: %s",
                     path, strerror(errno));
}

static bool read_all(FILE *file, const char *path, size_t max_size, Buffer *out, Error *error) {
    for (size_t total = 0; !feof(file);) {
        char *room = buffer_reserve(out, CHUNK_SIZE);
        size_t size = fread(room, 1, CHUNK_SIZE, file);
        buffer_commit(out, room + size);
        if (ferror(file)) return unreadable(path, error);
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
    if (!file) return unreadable(path, error);
    bool ok = read_all(file, path, max_size, out, error);
    fclose(file);
    return ok;
}
