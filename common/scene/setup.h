/* What a scene comes to for one run: its defaults filled in and its seed drawn. A setup never
 * changes, so threads share it. */
#pragma once

#include "physics/world.h"
#include "scene/scene.h"

typedef struct {
    atomic_uint references;
    Scene scene;
    double width, height, min_radius;
    uint32_t count;
    uint32_t listed; /* So many balls come from the scene's list; the rest are random. */
    uint32_t seed;
    bool on_cloth;
    ClothDef cloth;
} Setup;

/* `seed` is used if the scene asks for a random one. NULL if the scene has more than `max_balls`,
 * or numbers that do not go together. */
Setup *setup_create(const Scene *scene, uint32_t seed, uint32_t max_balls, Error *error);
Setup *setup_retain(Setup *setup);
/* Accepts NULL. */
void setup_release(Setup *setup);

/* A ball's radius, mass and colour, and the start of a listed one. */
ListedBall setup_ball(const Setup *setup, uint32_t id);

/* Its random balls are not yet placed, and it has no spins. The caller frees `*balls`, which the
 * result points to. */
WorldDef setup_world_def(const Setup *setup, BallDef **balls);
/* Fails if listed balls overlap or are outside the table. */
bool setup_check_listed(const Setup *setup, Error *error);
/* Places the balls. NULL if they overlap or do not fit. */
World *setup_create_world(const Setup *setup, Error *error);
