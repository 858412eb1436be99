#include "base/file.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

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
