#include "scene/group_list.h"

#include <string.h>

#include "base/number.h"
#include "scene/list_item.h"

enum { COUNT, NAME, RADIUS, MASS, COLOR, TEMPERATURE, REGION, LISTED };

static const char *const KEYS[] = {
    [COUNT] = "n",     [NAME] = "name",     [RADIUS] = "radius",           [MASS] = "mass",
    [COLOR] = "color", [REGION] = "region", [TEMPERATURE] = "temperature", [LISTED] = "listed"};

static bool read_optional(const cJSON **members, int key, Range range, double *value,
                          Error *error) {
    return !item_has(members[key]) || json_number(members[key], KEYS[key], range, value, error);
}

static bool read_region(const cJSON *member, double *region, Error *error) {
    if (!item_read_numbers(member, "region", "[x0, y0, x1, y1]", 4, region, error)) return false;
    return (region[0] <= region[2] && region[1] <= region[3]) ||
           error_invalid(error, "region",
                         "region must be [x0, y0, x1, y1] with the lower left corner first, got "
                         "[%s, %s, %s, %s]",
                         number_text(region[0]).text, number_text(region[1]).text,
                         number_text(region[2]).text, number_text(region[3]).text);
}

static bool read_group(const cJSON *json, Group *group, Error *error) {
    const cJSON *members[COUNT_OF(KEYS)];
    uint64_t count = 0;
    if (!json_members(json, "a group", NAMES(KEYS), members, error) ||
        !json_count(members[COUNT], "n", 0, MAX_BALLS, &count, error))
        return false;
    *group = (Group){.count = (uint32_t)count,
                     .temperature = -1,
                     .color = NO_COLOR,
                     .has_region = item_has(members[REGION])};
    return (!item_has(members[NAME]) ||
            json_string(members[NAME], "name", group->name, sizeof group->name, error)) &&
           read_optional(members, RADIUS, (Range)RANGE_LENGTH, &group->radius, error) &&
           read_optional(members, MASS, (Range)RANGE_MASS, &group->mass, error) &&
           read_optional(members, TEMPERATURE, (Range)RANGE_TEMPERATURE, &group->temperature,
                         error) &&
           (!item_has(members[COLOR]) || color_read(members[COLOR], &group->color, error)) &&
           (!item_has(members[LISTED]) ||
            json_bool(members[LISTED], "listed", &group->is_listed, error)) &&
           (!group->has_region || read_region(members[REGION], group->region, error));
}

Names group_keys(void) { return NAMES(KEYS); }

GroupList *group_list_create(uint32_t count) {
    GroupList *list = memory_zeroed(1, sizeof *list + count * sizeof(Group));
    atomic_init(&list->references, 1);
    list->count = count;
    return list;
}

static bool check_listed_alike(const GroupList *list, uint32_t index, Error *error) {
    return list->items[index].is_listed == list->items[0].is_listed ||
           error_invalid(error, "listed", "listed must be true for all groups or for none");
}

GroupList *group_list_read(const cJSON *json, Error *error) {
    uint32_t count = 0;
    if (!list_count_items(json, "groups", "a list of objects with n", MAX_GROUPS, &count, error))
        return NULL;
    GroupList *list = group_list_create(count);
    uint32_t index = 0;
    for (const cJSON *item = json->child; item; item = item->next, index++) {
        if (read_group(item, &list->items[index], error) && check_listed_alike(list, index, error))
            continue;
        item_blame("groups", index, item, error);
        free(list);
        return NULL;
    }
    return list;
}

GroupList *group_list_retain(GroupList *list) {
    if (list) atomic_fetch_add(&list->references, 1);
    return list;
}

void group_list_release(GroupList *list) {
    if (list && atomic_fetch_sub(&list->references, 1) == 1) free(list);
}

uint64_t group_list_total(const GroupList *list) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < group_list_count(list); i++) total += list->items[i].count;
    return total;
}

void group_list_share(const GroupList *list, uint32_t total, uint32_t shares[MAX_GROUPS]) {
    memset(shares, 0, MAX_GROUPS * sizeof *shares);
    uint64_t written = group_list_total(list), remainders[MAX_GROUPS] = {0};
    if (written == 0) return;
    uint32_t left = total;
    for (uint32_t i = 0; i < list->count; i++) {
        uint64_t product = (uint64_t)list->items[i].count * total;
        shares[i] = (uint32_t)(product / written);
        remainders[i] = product % written;
        left -= shares[i];
    }
    for (; left > 0; left--) {
        uint32_t largest = 0;
        for (uint32_t i = 1; i < list->count; i++) {
            if (remainders[i] > remainders[largest]) largest = i;
        }
        shares[largest]++;
        remainders[largest] = 0;
    }
}

static bool same_group(const Group *a, const Group *b) {
    for (size_t i = 0; i < COUNT_OF(a->region); i++) {
        if (a->region[i] != b->region[i]) return false;
    }
    return a->count == b->count && a->radius == b->radius && a->mass == b->mass &&
           a->temperature == b->temperature && a->color == b->color &&
           a->is_listed == b->is_listed && a->has_region == b->has_region &&
           strcmp(a->name, b->name) == 0;
}

bool group_list_equal(const GroupList *a, const GroupList *b) {
    uint32_t count = group_list_count(a);
    if (count != group_list_count(b)) return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!same_group(&a->items[i], &b->items[i])) return false;
    }
    return true;
}

static void write_group(Buffer *out, const Group *group) {
    buffer_add_count(out, "{\"n\":", group->count);
    if (group->name[0]) buffer_add_string(out, ",\"name\":", group->name);
    if (group->radius > 0) buffer_add_number(out, ",\"radius\":", group->radius);
    if (group->mass > 0) buffer_add_number(out, ",\"mass\":", group->mass);
    if (group->color != NO_COLOR) color_write(out, ",\"color\":", group->color);
    if (group->temperature >= 0) buffer_add_number(out, ",\"temperature\":", group->temperature);
    if (group->is_listed) buffer_add_bool(out, ",\"listed\":", true);
    if (group->has_region) item_write_numbers(out, ",\"region\":", group->region, 4);
    buffer_add_text(out, "}");
}

void group_list_write(Buffer *out, const char *before, const GroupList *list) {
    buffer_printf(out, "%s[", before);
    for (uint32_t i = 0; i < group_list_count(list); i++) {
        if (i > 0) buffer_add_text(out, ",");
        write_group(out, &list->items[i]);
    }
    buffer_add_text(out, "]");
}
