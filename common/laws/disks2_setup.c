#include "laws/disks2_setup.h"

#include "physics/placement.h"

const LawKey DISKS2_KEYS[] = {{"width", 500},
                              {"height", 400},
                              {"n", 10},
                              {"radius", 25},
                              {"mass", 1},
                              {"temperature", -1},
                              {"restitution", 1},
                              {"wall_restitution", 1},
                              {"seed", 1},
                              {"dt", 0.3},
                              {"tick_hz", 60},
                              {"jitter", 0},
                              {"restart_after", 0},
                              {"groups", 0},
                              {"obstacles", 0},
                              {"gravity", 0},
                              {"periodic", 0},
                              {"wall_temperature", 0},
                              {0}};

bool disks2_check_def(const WorldDef *def, Error *error) {
    if (def->experiment.gravity == 0 || !def->experiment.periodic_y) return true;
    return error_invalid(error, "gravity", "gravity needs a floor, so y cannot be periodic");
}

bool disks2_check_balls(const WorldDef *def, Error *error) {
    return placement_check(def->box.width, def->box.height, def->balls, def->count, error);
}

bool disks2_check_ball(const WorldDef *def, uint32_t id, Error *error) {
    return placement_check_one(def->box.width, def->box.height, def->balls, def->count, id, error);
}

bool disks2_place_balls(const WorldDef *def, BallDef *balls, uint32_t fixed, Random *random,
                        Error *error) {
    return placement_fill(def->box.width, def->box.height, balls, fixed, def->count, random, error);
}
