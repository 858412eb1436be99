#include "scene/builtin.h"

#include <stdio.h>
#include <string.h>

#include "base/asset.h"

extern const Asset BUILTIN_SCENES[];

void builtin_list(BuiltinList *list) {
    list->count = 0;
    for (const Asset *file = BUILTIN_SCENES; file->name && list->count < MAX_BUILTINS; file++) {
        char *name = list->text[list->count];
        snprintf(name, sizeof list->text[0], "%.*s", (int)strcspn(file->name, "."), file->name);
        list->names[list->count++] = name;
    }
}

static Names names_of(const BuiltinList *list) {
    return (Names){list->names, list->count, sizeof list->names[0]};
}

bool builtin_exists(const char *name) {
    BuiltinList list;
    builtin_list(&list);
    return names_find(names_of(&list), name) >= 0;
}

bool builtin_read(const char *name, Scene *scene, Error *error) {
    *scene = (Scene){0};
    BuiltinList list;
    builtin_list(&list);
    Names names = names_of(&list);
    int index = names_find(names, name);
    if (index < 0) {
        names_unknown(names, "scene", name, "scene", error);
        error->code = ERROR_NOT_FOUND;
        return false;
    }
    cJSON *json = json_parse(BUILTIN_SCENES[index].data, BUILTIN_SCENES[index].size, error);
    bool ok = json && scene_read(json, scene, error);
    cJSON_Delete(json);
    if (ok) scene_default_name(scene, name);
    return ok;
}
