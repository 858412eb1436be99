#include "wire/rows.h"

void rows_add_header(Buffer *out, bool on_cloth) {
    buffer_add_text(out, "tick,t,id,x,y,vx,vy,radius,mass,color");
    buffer_add_text(out, on_cloth ? ",wx,wy,wz,pocketed\n" : "\n");
}

void rows_add_spin(Buffer *out, Spin spin) {
    buffer_add_number(out, ",", spin.wx);
    buffer_add_number(out, ",", spin.wy);
    buffer_add_number(out, ",", spin.wz);
    buffer_add_count(out, ",", spin.pocketed);
}

static void add_ball(Buffer *out, const State *state, uint32_t id) {
    const BallSample *sample = &state->balls[id];
    ListedBall ball = setup_ball(state->setup, id);
    buffer_add_count(out, ",", id);
    buffer_add_number(out, ",", sample->x);
    buffer_add_number(out, ",", sample->y);
    buffer_add_number(out, ",", sample->vx);
    buffer_add_number(out, ",", sample->vy);
    buffer_add_number(out, ",", ball.def.radius);
    buffer_add_number(out, ",", ball.def.mass);
    buffer_printf(out, ",#%06x", (unsigned)ball.color);
    if (state_spins(state)) rows_add_spin(out, state_spins(state)[id].spin);
    buffer_add_text(out, "\n");
}

void rows_add_state(Buffer *out, const State *state) {
    Buffer moment = {0};
    buffer_add_count(&moment, "", state->status.tick);
    buffer_add_number(&moment, ",", state->status.t);
    for (uint32_t id = 0; id < state->status.count; id++) {
        buffer_add(out, moment.data, moment.size);
        add_ball(out, state, id);
    }
    buffer_free(&moment);
}
