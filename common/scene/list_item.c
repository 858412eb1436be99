#include "scene/list_item.h"

bool list_count_items(const cJSON *json, const char *key, const char *expected, uint32_t max_count,
                      uint32_t *count, Error *error) {
    if (!cJSON_IsArray(json)) return json_unexpected(json, key, expected, error);
    *count = (uint32_t)cJSON_GetArraySize(json);
    return *count <= max_count ||
           error_invalid(error, key, "a scene may have at most %u %s, got %u", max_count, key,
                         *count);
}

bool item_blame(const char *key, uint32_t index, const cJSON *item, Error *error) {
    if (!cJSON_IsObject(item)) error->field[0] = '\0';
    return error_blame_item(error, key, index, json_get_string(item, "name", ""));
}

bool item_read_numbers(const cJSON *member, const char *field, const char *expected, size_t count,
                       double *numbers, Error *error) {
    if (!cJSON_IsArray(member)) return json_unexpected(member, field, expected, error);
    size_t length = (size_t)cJSON_GetArraySize(member);
    if (length != count) {
        return error_invalid(error, field, "%s must be %s, got a list of %zu", field, expected,
                             length);
    }
    for (const cJSON *number = member->child; number; number = number->next) {
        if (!json_number(number, field, (Range)RANGE_SIGNED, numbers++, error))
            return error_prefix(error, "each item of ");
    }
    return true;
}

void item_write_numbers(Buffer *out, const char *before, const double *numbers, size_t count) {
    buffer_add_text(out, before);
    for (size_t i = 0; i < count; i++) buffer_add_number(out, i == 0 ? "[" : ",", numbers[i]);
    buffer_add_text(out, "]");
}
