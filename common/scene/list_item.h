/* What the readers and writers of a scene's lists of balls, groups and obstacles have in common. */
#pragma once

#include "base/json.h"
#include "scene/ranges.h"

/* A member that is null counts as left out. */
static inline bool item_has(const cJSON *member) { return member && !cJSON_IsNull(member); }

/* Fails unless `json` is a list of at most `max_count` items. The list's key is `key`, and an item
 * is described as `expected`. */
bool list_count_items(const cJSON *json, const char *key, const char *expected, uint32_t max_count,
                      uint32_t *count, Error *error);

/* This is error_blame_item() for an item that could not be read. */
bool item_blame(const char *key, uint32_t index, const cJSON *item, Error *error);

/* Reads a list of exactly `count` coordinates or angles, whose form is described as `expected`. */
bool item_read_numbers(const cJSON *member, const char *field, const char *expected, size_t count,
                       double *numbers, Error *error);
/* Writes such a list after the literal text `before`. */
void item_write_numbers(Buffer *out, const char *before, const double *numbers, size_t count);
