#include "recording/series.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Where the number goes: before the extension, or first if there is none. */
static size_t number_place(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t size = strlen(name) - (text_ends_with(name, ".zst") ? strlen(".zst") : 0);
    const char *dot = memrchr(name, '.', size);
    if (!dot) dot = strrchr(name, '.');
    return (size_t)((dot ? dot + 1 : name) - path);
}

void series_name(const char *path, uint64_t number, Buffer *out) {
    size_t place = number_place(path);
    buffer_clear(out);
    buffer_printf(out, "%.*s%06" PRIu64 ".%s", (int)place, path, number, path + place);
}

uint64_t series_last(const char *path) {
    const char *name = strrchr(path, '/') + 1;
    Buffer text = {0};
    buffer_add(&text, path, (size_t)(name - path));
    DIR *folder = opendir(text.data);
    size_t place = number_place(name);
    uint64_t last = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strlen(entry->d_name) <= place) continue;
        uint64_t number = strtoull(entry->d_name + place, NULL, 10);
        series_name(name, number, &text);
        if (number > last && strcmp(text.data, entry->d_name) == 0) last = number;
    }
    if (folder) closedir(folder);
    buffer_free(&text);
    return last;
}
