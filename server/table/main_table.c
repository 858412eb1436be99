#include "server/table/main_table.h"

#include "base/entropy.h"
#include "scene/scene_file.h"

Table *main_table_create(const Config *config, Log *log, Claim *claim, Error *error) {
    Scene scene;
    if (!scene_open(config->scene, config->set, &scene, error)) return NULL;
    Warnings warnings = {0};
    scene_file_warn(config->scene, &scene, &warnings);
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
