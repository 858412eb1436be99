#include "scene/scene_file.h"

#include <assert.h>
#include <string.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "scene/builtin.h"
#include "scene/csv_file.h"
#include "scene/particle_file.h"
#include "scene/ranges.h"
#include "scene/setup.h"

#define MAX_FILE_SIZE ((size_t)1 << 30)

typedef bool Reader(const char *text, Scene *scene, Error *error);

static bool read_json(const char *text, Scene *scene, Error *error) {
    cJSON *json = json_parse(text, strlen(text), error);
    bool ok = json && scene_read(json, scene, error);
    cJSON_Delete(json);
    return ok;
}

/* Chooses the format from the content. If that is unclear, the file's name chooses the reader whose
 * error will help most. */
static Reader *choose_reader(const char *name, const char *text) {
    const char *start = text + strspn(text, " \t\n");
    if (*start == '{') return read_json;
    if (csv_header_exists(text)) return csv_file_read;
    if (*start == '[' || text_ends_with(name, ".json")) return read_json;
    bool separated = strcspn(start, ",;") < strcspn(start, "\n");
    bool named = text_ends_with(name, ".csv") || text_ends_with(name, ".tsv");
    return separated || named ? csv_file_read : particle_file_read;
}

static void name_after_file(Scene *scene, const char *path) {
    const char *slash = strrchr(path, '/');
    char name[sizeof scene->name];
    text_copy(name, sizeof name, slash ? slash + 1 : path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name) *dot = '\0';
    scene_default_name(scene, name);
}

bool scene_file_read(const char *name, const char *bytes, size_t size, Scene *scene, Error *error) {
    *scene = (Scene){0};
    Buffer text = {0};
    bool ok = encoding_read_text(bytes, size, &text, error) &&
              choose_reader(name, text.data)(text.data, scene, error);
    buffer_free(&text);
    if (ok) name_after_file(scene, name);
    return ok || error_prefix(error, "%s: ", name);
}

static bool read_source(const char *source, Scene *scene, Error *error) {
    Error no_builtin;
    if (builtin_read(source, scene, &no_builtin)) return true;
    Buffer file = {0};
    bool ok = file_read(source, MAX_FILE_SIZE, &file, error);
    if (!ok && error->code == ERROR_NOT_FOUND && !strpbrk(source, "./")) *error = no_builtin;
    ok = ok && scene_file_read(source, file.data, file.size, scene, error);
    buffer_free(&file);
    return ok;
}

bool scene_override(Scene *scene, const cJSON *overrides, Error *error) {
    Scene patch = {0};
    if (overrides && !scene_read(overrides, &patch, error)) {
        scene_clear(scene);
        return false;
    }
    scene_merge(scene, &patch);
    scene_clear(&patch);
    return true;
}

/* Puts the lines of the balls at fault before the error's message. */
static void prefix_line_numbers(const BallList *list, Error *error) {
    if (!error->has_items) return;
    assert(error->items[0] < list->count && error->items[1] < list->count);
    uint32_t first = list->lines[error->items[0]], second = list->lines[error->items[1]];
    if (first == second) {
        error_prefix(error, "line %u: ", first);
    } else {
        error_prefix(error, "lines %u and %u: ", first, second);
    }
}

/* Returns NULL for a scene with other faults, which are reported when its table is made. */
static Setup *try_setup(const Scene *scene) {
    Error ignored;
    return setup_create(scene, 0, MAX_BALLS, &ignored);
}

bool scene_file_check(const char *name, Scene *scene, Error *error) {
    Setup *setup = scene->balls && scene->balls->lines ? try_setup(scene) : NULL;
    bool ok = !setup || setup_check_listed(setup, error);
    setup_release(setup);
    if (ok) return true;
    prefix_line_numbers(scene->balls, error);
    scene_clear(scene);
    return error_prefix(error, "%s: ", name);
}

bool scene_file_lacks_size(const Scene *scene) {
    return scene->balls && scene->balls->from_csv &&
           !(scene_has(scene, KEY_WIDTH) && scene_has(scene, KEY_HEIGHT));
}

bool scene_file_warning(const char *name, const Scene *scene, Error *warning) {
    Setup *setup = scene_file_lacks_size(scene) ? try_setup(scene) : NULL;
    if (!setup) return false;
    error_invalid(warning, "",
                  "%s: a CSV gives no table size, so it is %s by %s; choose it with "
                  "--set width=W --set height=H",
                  name, number_text(setup->box.width).text, number_text(setup->box.height).text);
    setup_release(setup);
    return true;
}

bool scene_open(const char *source, const cJSON *overrides, Scene *scene, Error *error) {
    *scene = (Scene){0};
    return read_source(source, scene, error) && scene_override(scene, overrides, error) &&
           scene_file_check(source, scene, error);
}
