#include "wire/csv.h"

#include "wire/wire.h"

void csv_add_state_header(Buffer *out, bool with_spin) {
    buffer_add_text(out, "tick,t,id,x,y,vx,vy,radius,mass,color");
    buffer_add_text(out, with_spin ? ",wx,wy,wz,pocketed\n" : "\n");
}

void csv_add_spin(Buffer *out, Spin spin) {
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
    if (state_spins(state)) csv_add_spin(out, state_spins(state)[id].spin);
    buffer_add_text(out, "\n");
}

void csv_add_state(Buffer *out, const State *state) {
    Buffer moment = {0};
    buffer_add_count(&moment, "", state->status.tick);
    buffer_add_number(&moment, ",", state->status.t);
    for (uint32_t id = 0; id < state->status.count; id++) {
        buffer_add(out, moment.data, moment.size);
        add_ball(out, state, id);
    }
    buffer_free(&moment);
}

void csv_add_event_header(Buffer *out) { buffer_add_text(out, "type,t,ball,other,wall,impulse\n"); }

void csv_add_event(Buffer *out, const WorldEvent *event) {
    const Outcome *outcome = &event->outcome;
    buffer_add_text(out, wire_event_type(outcome->kind));
    buffer_add_number(out, ",", event->t);
    buffer_add_count(out, ",", event->ball);
    buffer_add_text(out, ",");
    if (outcome->kind == EVENT_COLLISION) buffer_add_count(out, "", event->other);
    if (outcome->kind == EVENT_DROP) buffer_add_count(out, "", outcome->pocket);
    buffer_printf(out, ",%s,", outcome->wall ? outcome->wall : "");
    if (outcome->kind != EVENT_DROP) buffer_add_number(out, "", outcome->impulse);
    buffer_add_text(out, "\n");
}
