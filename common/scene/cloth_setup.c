#include "scene/cloth_setup.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "physics/placement.h"
#include "physics/scalar.h"

static bool check_unused(const Scene *scene, Error *error) {
    for (SceneKey key = 0; key < SCENE_KEYS; key++) {
        if (!(scene->given & CLOTH_KEYS & KEY_BIT(key))) continue;
        const char *name = scene_key_name(key);
        return error_invalid(error, name, "%s needs \"model\": \"cloth\"", name);
    }
    for (uint32_t id = 0; scene->balls && id < scene->balls->count; id++) {
        Spin spin = scene->balls->balls[id].spin;
        if (spin.wx == 0 && spin.wy == 0 && spin.wz == 0 && !spin.pocketed) continue;
        return error_invalid(error, "balls",
                             "ball %u has spin or is pocketed, which needs \"model\": \"cloth\"",
                             id);
    }
    return true;
}

bool cloth_setup_prepare(Setup *setup, Error *error) {
    const Scene *scene = &setup->scene;
    setup->on_cloth = scene_number(scene, KEY_MODEL) == MODEL_CLOTH;
    if (!setup->on_cloth) return check_unused(scene, error);
    setup->cloth = (ClothDef){.slide_friction = scene_number(scene, KEY_SLIDE_FRICTION),
                              .roll_friction = scene_number(scene, KEY_ROLL_FRICTION),
                              .wall_friction = scene_number(scene, KEY_WALL_FRICTION),
                              .ball_friction = scene_number(scene, KEY_BALL_FRICTION),
                              .spin_decay = scene_number(scene, KEY_SPIN_DECAY),
                              .pockets = scene_number(scene, KEY_POCKETS) != 0,
                              .radius = scene_number(scene, KEY_RADIUS)};
    double width = OUTLINE_MIN_WIDTH * setup->cloth.radius,
           height = OUTLINE_MIN_HEIGHT * setup->cloth.radius;
    return !setup->cloth.pockets || (setup->width >= width && setup->height >= height) ||
           error_invalid(error, "pockets",
                         "pockets for a radius of %g need a table of at least %g by %g; or set "
                         "pockets to false",
                         setup->cloth.radius, width, height);
}

Outline cloth_setup_outline(const Setup *setup) {
    return outline_make(setup->width, setup->height, setup->cloth.pockets, setup->cloth.radius);
}

bool cloth_setup_check_spot(const Setup *setup, const Outline *outline, const BallDef *ball,
                            uint32_t id, Error *error) {
    double tolerance = touch_tolerance(ball->radius, fmax(setup->width, setup->height));
    return outline_holds(outline, (Vec2){ball->x, ball->y}, ball->radius, tolerance) ||
           error_invalid(
               error, "balls",
               "ball %u, of radius %s at (%s, %s), reaches outside the cloth of the %s by %s table",
               id, number_text(ball->radius).text, number_text(ball->x).text,
               number_text(ball->y).text, number_text(setup->width).text,
               number_text(setup->height).text);
}

static bool check_pocketed(const Setup *setup, const BallDef *ball, Spin spin, uint32_t id,
                           Error *error) {
    double margin = OUTLINE_MARGIN * setup->cloth.radius;
    bool still = ball->vx == 0 && ball->vy == 0 && spin.wx == 0 && spin.wy == 0 && spin.wz == 0;
    bool near = fabs(ball->x - setup->width / 2) < setup->width / 2 + margin &&
                fabs(ball->y - setup->height / 2) < setup->height / 2 + margin;
    return (still && near) ||
           error_invalid(error, "balls", "ball %u is pocketed, so it must be at rest, by the table",
                         id);
}

/* The listed balls that are not pocketed, then the random ones. Gives the count of the former. */
static uint32_t gather(const Setup *setup, const BallDef *balls, uint32_t count, BallDef *standing,
                       uint32_t *ids) {
    uint32_t kept = 0;
    for (uint32_t id = 0; id < count; id++) {
        if (id < setup->listed && setup_ball(setup, id).spin.pocketed) continue;
        if (ids) ids[kept] = id;
        standing[kept++] = balls[id];
    }
    return kept - (count - setup->listed);
}

bool cloth_setup_check(const Setup *setup, const BallDef *balls, Error *error) {
    Outline outline = cloth_setup_outline(setup);
    for (uint32_t id = 0; id < setup->listed; id++) {
        Spin spin = setup_ball(setup, id).spin;
        if (!(spin.pocketed ? check_pocketed(setup, &balls[id], spin, id, error)
                            : cloth_setup_check_spot(setup, &outline, &balls[id], id, error))) {
            return error_blame_items(error, id, id);
        }
    }
    BallDef *standing = memory_resize(NULL, setup->listed, sizeof *standing);
    uint32_t *ids = memory_resize(NULL, setup->listed, sizeof *ids);
    uint32_t count = gather(setup, balls, setup->listed, standing, ids);
    bool ok = placement_check_apart(standing, ids, count, fmax(setup->width, setup->height), error);
    free(standing);
    free(ids);
    return ok;
}

bool cloth_setup_fill(const Setup *setup, BallDef *balls, Random *random, Error *error) {
    BallDef *standing = memory_resize(NULL, setup->count, sizeof *standing);
    uint32_t fixed = gather(setup, balls, setup->count, standing, NULL),
             loose = setup->count - setup->listed;
    bool ok =
        placement_fill(setup->width, setup->height, standing, fixed, fixed + loose, random, error);
    memcpy(&balls[setup->listed], &standing[fixed], loose * sizeof *balls);
    free(standing);
    return ok;
}
