#include "server/table/main_table.h"

#include <string.h>
#include <unistd.h>

#include "base/entropy.h"
#include "scene/scene_file.h"
#include "scene/scene_list.h"

/* A listed name takes precedence over a path. A word that is neither is refused as a name, so that
 * the error can suggest one from the list. */
static bool open_scene(const Config *config, Scene *scene, Warnings *warnings, Error *error) {
    const char *source = config->scene;
    bool may_be_path = strpbrk(source, "./") || access(source, F_OK) == 0;
    if (!may_be_path || scene_list_has(config->scenes, source))
        return scene_list_read(config->scenes, source, config->set, scene, warnings, error);
    if (!scene_open(source, config->set, scene, error)) return false;
    scene_file_warn(source, scene, warnings);
    return true;
}

Table *main_table_create(const Config *config, Log *log, Claim *claim, Error *error) {
    Scene scene;
    Warnings warnings = {0};
    if (!open_scene(config, &scene, &warnings, error)) return NULL;
    for (const char *message = NULL; (message = warnings_next(&warnings, message));)
        log_event(log, LOG_WARNING, "scene", "%s", message);
    warnings_free(&warnings);
    uint32_t max_balls = (uint32_t)config->max_balls;
    Table *table = NULL;
    if (footprint_claim_new_table(claim, &scene, max_balls, error))
        table = table_create(&scene, entropy_u32(), max_balls, !config->paused, error);
    if (!table) error_prefix(error, "%s: ", config->scene);
    scene_clear(&scene);
    return table;
}
