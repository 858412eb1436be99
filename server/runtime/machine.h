/* How much memory this process may have. */
#pragma once

#include <stdint.h>

/* The least of the machine's memory, the cgroup's limit, and the process's own limits. */
uint64_t machine_memory(void);

/* The least limit of a process's cgroup and of those above it, or UINT64_MAX. `membership` is the
 * text of /proc/self/cgroup, and `root` is where cgroups are mounted. */
uint64_t machine_cgroup_memory(const char *membership, const char *root);
