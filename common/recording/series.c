#include "recording/series.h"

#include <assert.h>
#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/memory.h"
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

/* Goes through the other files in the live file's folder. */
typedef struct {
    DIR *folder;
    size_t folder_size; /* The length of the folder's path, with its final slash. */
    const char *live;   /* The live file's name. */
    const char *name;   /* The current file's name. */
    Buffer path;        /* The current file's path. */
} Siblings;

static Siblings siblings_begin(const char *path) {
    assert(path[0] == '/');
    Siblings siblings = {.live = strrchr(path, '/') + 1};
    siblings.folder_size = (size_t)(siblings.live - path);
    buffer_add(&siblings.path, path, siblings.folder_size);
    siblings.folder = opendir(siblings.path.data);
    return siblings;
}

/* Returns false after the last file, having freed everything. */
static bool siblings_next(Siblings *siblings) {
    for (const struct dirent *entry; siblings->folder && (entry = readdir(siblings->folder));) {
        if (strcmp(entry->d_name, siblings->live) == 0) continue;
        siblings->name = entry->d_name;
        siblings->path.size = siblings->folder_size;
        buffer_add_text(&siblings->path, entry->d_name);
        return true;
    }
    if (siblings->folder) closedir(siblings->folder);
    buffer_free(&siblings->path);
    return false;
}

static void siblings_copy_path(const Siblings *siblings, Buffer *out) {
    buffer_clear(out);
    buffer_add_text(out, siblings->path.data);
}

uint64_t series_last(const char *path) {
    Siblings siblings = siblings_begin(path);
    size_t offset = number_offset(siblings.live);
    Buffer name = {0};
    uint64_t last = 0;
    while (siblings_next(&siblings)) {
        if (strlen(siblings.name) <= offset) continue;
        uint64_t number = strtoull(siblings.name + offset, NULL, 10);
        series_name(siblings.live, number, &name);
        if (number > last && strcmp(name.data, siblings.name) == 0) last = number;
    }
    buffer_free(&name);
    return last;
}

static uint64_t to_ns(struct timespec time) {
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

uint64_t series_written_ns(const char *name) {
    struct stat status;
    return stat(name, &status) == 0 ? to_ns(status.st_mtim) : 0;
}

int64_t series_find_logrotated(const char *path, Buffer *out) {
    uint64_t newest_ns = 0, changed_ns = 0;
    for (Siblings siblings = siblings_begin(path); siblings_next(&siblings);) {
        if (!text_starts_with(siblings.name, siblings.live)) continue;
        const char *suffix = siblings.name + strlen(siblings.live);
        struct stat status;
        if ((suffix[0] != '.' && suffix[0] != '-') || !isdigit((unsigned char)suffix[1]) ||
            stat(siblings.path.data, &status) != 0 || !S_ISREG(status.st_mode) ||
            to_ns(status.st_mtim) < newest_ns)
            continue;
        newest_ns = to_ns(status.st_mtim);
        changed_ns = to_ns(status.st_ctim);
        siblings_copy_path(&siblings, out);
    }
    return (int64_t)(changed_ns / NS_PER_MS);
}

static bool begins_with(const char *name, const Buffer *start) {
    FILE *file = fopen(name, "rbe");
    if (!file) return false;
    size_t same = 0;
    while (same < start->size && fgetc(file) == (unsigned char)start->data[same]) same++;
    fclose(file);
    return same == start->size;
}

bool series_find_copy(const char *path, const Buffer *start, uint64_t max_size, Buffer *out) {
    off_t largest = 0;
    for (Siblings siblings = siblings_begin(path); siblings_next(&siblings);) {
        struct stat status;
        if (stat(siblings.path.data, &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_size <= largest || (uint64_t)status.st_size > max_size ||
            !begins_with(siblings.path.data, start))
            continue;
        largest = status.st_size;
        siblings_copy_path(&siblings, out);
    }
    return largest > 0;
}
