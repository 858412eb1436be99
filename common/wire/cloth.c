#include "wire/cloth.h"

#include "scene/cloth_setup.h"

static void add_spot(Buffer *out, const char *before, Vec2 spot) {
    buffer_add_rounded(out, before, spot.x, 10);
    buffer_add_rounded(out, ",", spot.y, 10);
}

void wire_add_cloth(Buffer *out, const Setup *setup) {
    const ClothDef *cloth = &setup->cloth;
    buffer_add_number(out, ",\"slide_friction\":", cloth->slide_friction);
    buffer_add_number(out, ",\"roll_friction\":", cloth->roll_friction);
    buffer_add_number(out, ",\"wall_friction\":", cloth->wall_friction);
    if (cloth->ball_friction >= 0)
        buffer_add_number(out, ",\"ball_friction\":", cloth->ball_friction);
    buffer_add_number(out, ",\"spin_decay\":", cloth->spin_decay);
    buffer_add_bool(out, ",\"pockets\":", cloth->pockets);

    Outline outline = cloth_setup_outline(setup);
    buffer_add_text(out, ",\"outline\":{\"cushions\":[");
    for (uint32_t i = 0; i < outline.cushion_count; i++) {
        add_spot(out, i == 0 ? "[" : ",[", outline.cushions[i].from);
        add_spot(out, ",", outline.cushions[i].to);
        buffer_add_text(out, "]");
    }
    buffer_add_text(out, "],\"pockets\":[");
    for (uint32_t i = 0; i < outline.pocket_count; i++) {
        add_spot(out, i == 0 ? "[" : ",[", outline.pockets[i].centre);
        buffer_add_rounded(out, ",", outline.pockets[i].radius, 10);
        buffer_add_text(out, "]");
    }
    buffer_add_text(out, "]}");
}

void wire_add_spin(Buffer *out, Spin spin, int digits) {
    buffer_add_rounded(out, ",\"wx\":", spin.wx, digits);
    buffer_add_rounded(out, ",\"wy\":", spin.wy, digits);
    buffer_add_rounded(out, ",\"wz\":", spin.wz, digits);
    if (spin.pocketed) buffer_add_text(out, ",\"pocketed\":true");
}

void wire_pocket(Buffer *out, uint64_t run, double t, uint32_t ball, uint32_t pocket) {
    buffer_add_count(out, "{\"type\":\"pocket\",\"run\":", run);
    buffer_add_number(out, ",\"t\":", t);
    buffer_add_count(out, ",\"ball\":", ball);
    buffer_add_count(out, ",\"pocket\":", pocket);
    buffer_add_text(out, "}\n");
}

bool wire_drop(Buffer *out, const State *state, uint64_t drop) {
    const SpinSample *spins = state_spins(state);
    for (uint32_t id = 0; id < state->status.count; id++) {
        if (spins[id].drop != drop) continue;
        wire_pocket(out, state->status.run, spins[id].dropped_at, id, spins[id].pocket);
        return true;
    }
    return false;
}
