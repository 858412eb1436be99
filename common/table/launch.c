#include "table/launch.h"

#include <math.h>

#include "physics/placement.h"
#include "scene/cloth_setup.h"

static bool check_room(const State *state, uint32_t id, BallSample start, Error *error) {
    const Setup *setup = state->setup;
    const SpinSample *spins = state_spins(state);
    BallDef *balls = memory_resize(NULL, setup->count, sizeof *balls);
    for (uint32_t i = 0; i < setup->count; i++) {
        BallSample at = i == id ? start : state->balls[i];
        if (i != id && spins && spins[i].spin.pocketed) at.x = INFINITY; /* In nobody's way. */
        balls[i] = (BallDef){.x = at.x, .y = at.y, .radius = setup_ball(setup, i).def.radius};
    }
    bool ok;
    if (spins) {
        Outline outline = cloth_setup_outline(setup);
        ok = cloth_setup_check_spot(setup, &outline, &balls[id], id, error) &&
             placement_check_clear(balls, setup->count, id, fmax(setup->width, setup->height),
                                   error);
    } else {
        ok = placement_check_one(setup->width, setup->height, balls, setup->count, id, error);
    }
    if (!ok) error->field[0] = '\0'; /* The command has no key "balls" to blame. */
    free(balls);
    return ok;
}

/* A level cue's blow, so many radii from the centre, turns a solid ball by 5/2 of that. */
static Spin spin_from_tip(const Command *shot, double radius) {
    double turn = 2.5 / radius, speed = sqrt(shot->x * shot->x + shot->y * shot->y);
    return (Spin){-shot->y * shot->follow * turn, shot->x * shot->follow * turn,
                  speed * shot->side * turn, false};
}

static bool is_unchanged(const Change *change, BallSample now, Spin spin) {
    const BallSample *start = &change->start;
    return start->x == now.x && start->y == now.y && start->vx == now.vx && start->vy == now.vy &&
           change->spin.wx == spin.wx && change->spin.wy == spin.wy && change->spin.wz == spin.wz &&
           !spin.pocketed;
}

/* A tick that is cut ends at a `t` that is rounded up, maybe past hits that are still to come. If
 * that has carried a ball off the table, the state is nothing to go on from. */
static bool check_on_table(const State *state, const Command *command, Error *error) {
    const Setup *setup = state->setup;
    double margin = setup->on_cloth ? OUTLINE_MARGIN * setup->cloth.radius : 0;
    for (uint32_t id = 0; id < setup->count; id++) {
        BallSample at = state->balls[id];
        bool on = fmin(at.x, at.y) >= -margin && at.x <= setup->width + margin &&
                  at.y <= setup->height + margin;
        if (on || (command->kind == COMMAND_PLACE && id == command->ball)) continue;
        return error_set(error, ERROR_CONFLICT,
                         "ball %u is too fast for the last digit of t to say where it is; place "
                         "it, or reset the table",
                         id);
    }
    return true;
}

static bool plan_from(const State *state, const Command *command, Change *change, Error *error) {
    uint32_t id = command->ball;
    BallSample now = state->balls[id];
    Spin spin = state_spins(state) ? state_spins(state)[id].spin : (Spin){0};
    if (command->kind == COMMAND_PLACE) {
        change->start = (BallSample){command->x, command->y, 0, 0};
        if (!check_room(state, id, change->start, error)) return false;
    } else if (spin.pocketed) {
        return error_set(error, ERROR_CONFLICT, "ball %u is in a pocket; place brings it back", id);
    } else {
        change->start = (BallSample){now.x, now.y, command->x, command->y};
        change->spin = spin_from_tip(command, setup_ball(state->setup, id).def.radius);
    }
    change->launches = !is_unchanged(change, now, spin);
    return true;
}

bool launch_plan(const Table *table, const Command *command, Change *change, Error *error) {
    if (table->status.count == 0) return error_invalid(error, "ball", "the table has no balls");
    Range ids = {.most = table->status.count - 1, .whole = true};
    if (!range_check(ids, command->ball, "ball", error)) return false;
    if (!table->setup->on_cloth && (command->follow != 0 || command->side != 0)) {
        return error_invalid(error, command->follow != 0 ? "follow" : "side",
                             "only the cloth model has spin");
    }
    change->ball = command->ball;
    change->launches = true;
    if (table->in_tick) return true;
    State *state = table_state(table);
    bool ok = check_on_table(state, command, error) && plan_from(state, command, change, error);
    state_release(state);
    return ok;
}
