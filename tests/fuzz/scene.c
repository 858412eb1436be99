/* Scene files: JSON, CSV and particle files, in any encoding, as far as a table's first state. */
#include "laws.h"
#include "scene/scene_file.h"

enum { FUZZ_MAX_BALLS = 24 };

static void lay_table(const Scene *scene) {
    Error error = {0};
    Table *table = table_create(scene, 1, FUZZ_MAX_BALLS, false, &error);
    if (!fuzz_accepted(table, &error)) return;
    laws_require_sound(table);
    laws_require_messages(table);
    table_destroy(laws_restored(table));
    table_destroy(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* The name counts only where the content leaves the format open. */
    static const char *const NAMES[] = {"balls", "balls.txt", "balls.csv", "balls.json"};
    const char *name = NAMES[size % COUNT_OF(NAMES)];
    Scene scene;
    Error error = {0};
    bool ok = scene_file_read(name, (const char *)data, size, &scene, &error) &&
              scene_file_check(name, &scene, &error);
    if (!fuzz_accepted(ok, &error)) return 0;
    Warnings warnings = {0};
    scene_file_warn(name, &scene, &warnings);
    for (const char *message = NULL; (message = warnings_next(&warnings, message));)
        fuzz_require_printable(message);
    warnings_free(&warnings);
    lay_table(&scene);
    scene_clear(&scene);
    return 0;
}
