#include "server/runtime/machine.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <uv.h>

#include "base/file.h"
#include "base/memory.h"

enum { PATH_SIZE = 4096, MAX_FILE_BYTES = 1 << 16 };

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* The file holds a number, or "max". */
static uint64_t read_limit(const char *folder, const char *name) {
    Buffer path = {0}, text = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    Error unused;
    bool given = file_read(path.data, MAX_FILE_BYTES, &text, &unused) && text.size > 0 &&
                 isdigit((unsigned char)text.data[0]);
    uint64_t limit = given ? strtoull(text.data, NULL, 10) : UINT64_MAX;
    buffer_free(&path);
    buffer_free(&text);
    return limit;
}

/* libuv 1.44 reads only the topmost group of version 1, so it misses a systemd unit's limit. */
uint64_t machine_cgroup_memory(const char *membership, const char *root) {
    static const struct {
        const char *marker, *folder, *file;
    } VERSIONS[] = {{":memory:", "/memory", "memory.limit_in_bytes"}, {"0::", "", "memory.max"}};
    uint64_t limit = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(VERSIONS); i++) {
        const char *group = strstr(membership, VERSIONS[i].marker);
        if (!group) continue;
        group += strlen(VERSIONS[i].marker);
        char folder[PATH_SIZE];
        snprintf(folder, sizeof folder, "%s%s%.*s", root, VERSIONS[i].folder,
                 (int)strcspn(group, "\n"), group);
        for (char *end = strchr(folder, '\0'); end && end >= folder + strlen(root);
             end = strrchr(folder, '/')) {
            *end = '\0';
            limit = least(limit, read_limit(folder, VERSIONS[i].file));
        }
    }
    return limit;
}

static uint64_t process_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

uint64_t machine_memory(void) {
    uint64_t bytes =
        least(uv_get_total_memory(), least(process_limit(RLIMIT_DATA), process_limit(RLIMIT_AS)));
    Buffer membership = {0};
    Error unused;
    if (file_read("/proc/self/cgroup", MAX_FILE_BYTES, &membership, &unused) && membership.data)
        bytes = least(bytes, machine_cgroup_memory(membership.data, "/sys/fs/cgroup"));
    buffer_free(&membership);
    return bytes;
}
