/* What a scene comes to for one run, with its law chosen, its defaults filled in and its seed
 * drawn. A setup never changes, so threads share it. */
#pragma once

#include "physics/world.h"
#include "scene/scene.h"

typedef struct {
    atomic_uint references;
    Scene scene; /* It is bound to `law`. */
    const Law *law;
    Box box;
    double min_radius;
    uint32_t count;
    uint32_t listed; /* This many balls come from the scene's list, and the rest are random. */
    uint32_t seed;
} Setup;

/* `seed` is used if the scene asks for a random one. Returns NULL if the scene has more than
 * `max_balls`, or numbers that do not go together. */
Setup *setup_create(const Scene *scene, uint32_t seed, uint32_t max_balls, Error *error);
Setup *setup_retain(Setup *setup);
/* Accepts NULL. */
void setup_release(Setup *setup);

/* A ball's radius, mass and colour. For a listed ball, its starting motion too. */
ListedBall setup_ball(const Setup *setup, uint32_t id);

/* The definition of the setup's world, with no spins. If `balls` is NULL it has no balls either.
 * Otherwise `*balls` receives them, with the random ones not yet placed; the caller frees it. */
WorldDef setup_world_def(const Setup *setup, BallDef **balls);
/* Fails if listed balls overlap or are outside the table. */
bool setup_check_listed(const Setup *setup, Error *error);
/* Places the balls. Returns NULL if they overlap or do not fit. */
World *setup_create_world(const Setup *setup, Error *error);
