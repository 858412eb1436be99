#include "classic.h"

#include <stdlib.h>

#include "base/memory.h"
#include "scene/ball_list.h"
#include "scene/scene_file.h"
#include "scene/setup.h"

Classic classic_start(void) {
    Scene scene;
    Error error;
    if (!builtin_read("classic", &scene, &error)) abort();
    Setup *setup = setup_create(&scene, 0, DEFAULT_MAX_BALLS, &error);
    if (!setup) abort();
    Classic classic = {.dt = scene_number(&scene, KEY_DT),
                       .tick_hz = (uint64_t)scene_number(&scene, KEY_TICK_HZ)};
    Trial *trial = &classic.trial;
    trial->def = setup_world_def(setup, &trial->balls);
    trial->world = setup_create_world(setup, &error);
    trial->samples = memory_zeroed(setup->count, sizeof *trial->samples);
    setup_release(setup);
    scene_clear(&scene);
    classic_run(&classic, 0);
    return classic;
}

WorldStatus classic_run(Classic *classic, uint64_t tick) {
    return trial_run(&classic->trial, (double)tick * classic->dt);
}
