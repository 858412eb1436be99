#include "scene/scene_file.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "scene/builtin.h"
#include "scene/particle_file.h"

#define MAX_FILE_SIZE ((size_t)1 << 30)

static bool parse_file(const char *path, const Buffer *file, Scene *scene, Error *error) {
    const char *text = file->data + (text_starts_with(file->data, "\xef\xbb\xbf") ? 3 : 0);
    char first = text[strspn(text, " \t\r\n")];
    if (first != '{' && first != '[' && !text_ends_with(path, ".json")) {
        if (strlen(file->data) < file->size) return error_invalid(error, "", "this is not text");
        return particle_file_read(text, scene, error);
    }
    cJSON *json = json_parse(file->data, file->size, error);
    bool ok = json && scene_read(json, scene, error);
    cJSON_Delete(json);
    return ok;
}

static void name_after_file(Scene *scene, const char *path) {
    const char *slash = strrchr(path, '/');
    char name[sizeof scene->name];
    text_copy(name, sizeof name, slash ? slash + 1 : path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name) *dot = '\0';
    scene_default_name(scene, name);
}

static bool read_source(const char *source, Scene *scene, Error *error) {
    Error no_builtin;
    if (builtin_read(source, scene, &no_builtin)) return true;
    Buffer file = {0};
    bool ok = file_read(source, MAX_FILE_SIZE, &file, error);
    if (!ok && error->code == ERROR_NOT_FOUND && !strpbrk(source, "./")) *error = no_builtin;
    ok = ok && (parse_file(source, &file, scene, error) || error_prefix(error, "%s: ", source));
    buffer_free(&file);
    if (ok) name_after_file(scene, source);
    return ok;
}

bool scene_open(const char *source, const cJSON *overrides, Scene *scene, Error *error) {
    *scene = (Scene){0};
    Scene patch = {0};
    if (overrides && !scene_read(overrides, &patch, error)) return false;
    bool ok = read_source(source, scene, error);
    if (ok) scene_merge(scene, &patch);
    scene_clear(&patch);
    return ok;
}
