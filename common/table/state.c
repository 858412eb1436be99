#include "table/state.h"

State *state_create(const TableStatus *status, Setup *setup, const World *world) {
    State *state = memory_resize(NULL, 1, sizeof *state + status->count * sizeof(BallSample));
    *state = (State){.status = *status,
                     .journaled_seq = status->seq,
                     .stats = world_stats(world),
                     .setup = setup_retain(setup)};
    atomic_init(&state->references, 1);
    world_sample(world, status->t, state->balls);
    return state;
}

State *state_retain(State *state) {
    atomic_fetch_add(&state->references, 1);
    return state;
}

void state_release(State *state) {
    if (!state || atomic_fetch_sub(&state->references, 1) > 1) return;
    setup_release(state->setup);
    free(state->changes.motions);
    free(state);
}

Totals state_totals(const State *state) {
    Totals totals = {0};
    double mass = 0;
    for (uint32_t id = 0; id < state->status.count; id++) {
        if (id <= state->setup->listed) mass = setup_ball(state->setup, id).def.mass;
        const BallSample *ball = &state->balls[id];
        totals.energy += mass * (ball->vx * ball->vx + ball->vy * ball->vy) / 2;
        totals.momentum_x += mass * ball->vx;
        totals.momentum_y += mass * ball->vy;
    }
    return totals;
}

Motion state_motion(const State *state, uint32_t id) {
    return (Motion){.t = state->status.t, .start = state->balls[id], .id = id};
}
