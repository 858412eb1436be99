/* The groups of random balls in a scene. A filled list never changes, so scenes and threads share
 * it. */
#pragma once

#include <stdatomic.h>

#include "base/json.h"
#include "scene/color.h"

enum { MAX_GROUPS = 64, GROUP_NAME_SIZE = 64 };

/* In a scene's list, what was left out is a radius or mass of 0, a temperature below 0, or
 * NO_COLOR. In a setup these are filled in. */
typedef struct {
    uint32_t first; /* The id of its first ball. Only a setup sets this. */
    uint32_t count;
    double radius, mass, temperature;
    Color color;
    bool is_listed; /* Its balls are in the scene's list of balls, as in a snapshot. */
    bool has_region;
    double region[4];           /* The rectangle x0, y0, x1, y1 in which the centres start. */
    char name[GROUP_NAME_SIZE]; /* It may be empty. */
} Group;

typedef struct {
    atomic_uint references;
    uint32_t count;
    Group items[];
} GroupList;

/* One group is never written as more bytes than this. */
enum { GROUP_TEXT_SIZE = 6 * GROUP_NAME_SIZE + 300 };

/* The keys of a group, in the order in which they are written. */
Names group_keys(void);
/* Returns a list of `count` groups of zeros, for the caller to fill. */
GroupList *group_list_create(uint32_t count);
/* Reads a JSON list of groups; NULL on failure. */
GroupList *group_list_read(const cJSON *json, Error *error);

/* The rest accept NULL, which stands for an empty list. */

GroupList *group_list_retain(GroupList *list);
void group_list_release(GroupList *list);
static inline uint32_t group_list_count(const GroupList *list) { return list ? list->count : 0; }
/* Whether the groups share out the last of the scene's listed balls, and so add no random ones.
 * Either all groups are listed or none is. */
static inline bool group_list_is_listed(const GroupList *list) {
    return group_list_count(list) > 0 && list->items[0].is_listed;
}
/* The number of balls in all of the groups, as they were written. */
uint64_t group_list_total(const GroupList *list);
/* Shares `total` balls among the groups in proportion, by the largest remainders. If the groups
 * were all written as empty, each share is 0. */
void group_list_share(const GroupList *list, uint32_t total, uint32_t shares[MAX_GROUPS]);
bool group_list_equal(const GroupList *a, const GroupList *b);
/* Writes the JSON list, with exact numbers, after the literal text `before`. */
void group_list_write(Buffer *out, const char *before, const GroupList *list);
