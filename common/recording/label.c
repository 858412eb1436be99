#include "recording/label.h"

bool label_read(const char *text, size_t size, Label *label, Error *error) {
    cJSON *line = json_parse(text, size, error);
    double every = 1;
    Range range = {.least = 1, .most = JSON_MAX_COUNT, .whole = true};
    bool ok =
        line &&
        json_string(json_get(line, "table"), "table", label->table, sizeof label->table, error) &&
        json_string(json_get(line, "history"), "history", label->history, sizeof label->history,
                    error) &&
        json_number(json_get(line, "every"), "every", range, &every, error);
    label->every = (uint64_t)every;
    cJSON_Delete(line);
    return ok;
}
