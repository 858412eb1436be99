#include "server/runtime/footprint.h"

#include <stdio.h>

/* In bytes. Those for a ball are rounded up from the peak of a server's resident memory, with every
 * feed and reading in use across resets; tests/integration/memory.test.js holds them to a cap. */
typedef struct {
    uint64_t fixed, disk, cloth_ball, listed_ball; /* The last is on top. */
} Rates;

static const Rates TABLE = {256000, 1500, 2500, 400}, COPY = {1000000, 600, 1000, 200};
/* Two bytes of "0,0,0" become a value of cJSON's, and four of a CSV file a listed ball. */
enum { BYTES_PER_MESSAGE_BYTE = 48 };

static uint64_t footprint(const Rates *rates, const Scene *scene) {
    bool on_cloth = scene_number(scene, KEY_MODEL) == MODEL_CLOTH;
    return rates->fixed +
           (uint64_t)scene_number(scene, KEY_N) * (on_cloth ? rates->cloth_ball : rates->disk) +
           (scene->balls ? scene->balls->count * rates->listed_ball : 0);
}

uint64_t footprint_of_table(const Scene *scene) { return footprint(&TABLE, scene); }

uint64_t footprint_of_copy(const Scene *scene) { return footprint(&COPY, scene); }

uint64_t footprint_of_message(uint64_t size) { return size * BYTES_PER_MESSAGE_BYTE; }

static bool claim_for(Claim *claim, const Rates *rates, const char *thing, const Scene *scene,
                      Error *error) {
    char what[80];
    snprintf(what, sizeof what, "%s of %.0f balls", thing, scene_number(scene, KEY_N));
    return claim_grow(claim, footprint(rates, scene), what, error);
}

bool footprint_claim_table(void *claim, const Scene *scene, Error *error) {
    return claim_for(claim, &TABLE, "a table", scene, error);
}

bool footprint_claim_copy(void *claim, const Scene *scene, Error *error) {
    return claim_for(claim, &COPY, "the log of a table", scene, error);
}

bool footprint_claim_new_table(Claim *claim, const Scene *scene, uint64_t max_balls, Error *error) {
    return scene_number(scene, KEY_N) > (double)max_balls ||
           footprint_claim_table(claim, scene, error);
}

bool footprint_claim_command(Claim *claim, const Table *table, const Command *command,
                             Error *error) {
    CommandKind kind = command->kind;
    if (kind != COMMAND_LOAD && kind != COMMAND_SET && kind != COMMAND_RESET) return true;
    Scene scene = scene_copy(kind == COMMAND_LOAD ? &command->scene : &table->setup->scene);
    if (kind != COMMAND_LOAD) scene_merge(&scene, &command->scene);
    bool ok = footprint_claim_new_table(claim, &scene, table->max_balls, error);
    scene_clear(&scene);
    return ok;
}
