#include "table/state.h"

#include <assert.h>

static size_t size_for(const Setup *setup) {
    return sizeof(State) + setup->count * (sizeof(BallSample) +
                                           (law_has_spin(setup->law) ? sizeof(SpinSample) : 0));
}

size_t state_size(const State *state) { return size_for(state->setup); }

const SpinSample *state_spins(const State *state) {
    return law_has_spin(state->setup->law) ? (const SpinSample *)&state->balls[state->status.count]
                                           : NULL;
}

uint64_t state_hash(const State *state) {
    return sample_hash(state->balls, state_spins(state), state->status.count);
}

State *state_create(const TableStatus *status, Setup *setup, const World *world) {
    assert(status->count == setup->count);
    State *state = memory_resize(NULL, 1, size_for(setup));
    *state = (State){.status = *status,
                     .journaled_seq = status->seq,
                     .stats = world_stats(world),
                     .setup = setup_retain(setup)};
    atomic_init(&state->references, 1);
    world_sample(world, status->t, state->balls);
    if (law_has_spin(setup->law))
        world_sample_spins(world, status->t, (SpinSample *)state_spins(state));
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
    const SpinSample *spins = state_spins(state);
    BallDef def = {0};
    for (uint32_t id = 0; id < state->status.count; id++) {
        /* All random balls are alike, so the first of them stands for the rest. */
        if (id <= state->setup->listed) def = setup_ball(state->setup, id).def;
        double mass = def.mass;
        const BallSample *ball = &state->balls[id];
        totals.energy += mass * (ball->vx * ball->vx + ball->vy * ball->vy) / 2;
        totals.momentum_x += mass * ball->vx;
        totals.momentum_y += mass * ball->vy;
        if (!spins) continue;
        Spin spin = spins[id].spin;
        totals.energy += mass * def.radius * def.radius *
                         (spin.wx * spin.wx + spin.wy * spin.wy + spin.wz * spin.wz) / 5;
    }
    return totals;
}

Motion state_motion(const State *state, uint32_t id) {
    SpinSample more = state_spins(state) ? state_spins(state)[id] : (SpinSample){0};
    return (Motion){state->status.t, state->balls[id], more.ax, more.ay, id, more.spin.pocketed};
}
