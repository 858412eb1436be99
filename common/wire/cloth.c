#include "wire/cloth.h"

#include "laws/outline.h"

static void add_point(Buffer *out, const char *before, Vec2 point) {
    buffer_add_rounded(out, before, point.x, 10);
    buffer_add_rounded(out, ",", point.y, 10);
}

void wire_add_outline(Buffer *out, const Setup *setup) {
    WorldDef def = setup_world_def(setup, NULL);
    Outline outline = setup->law->outline(&def);
    buffer_add_text(out, ",\"outline\":{\"cushions\":[");
    for (uint32_t i = 0; i < outline.cushion_count; i++) {
        add_point(out, i == 0 ? "[" : ",[", outline.cushions[i].from);
        add_point(out, ",", outline.cushions[i].to);
        buffer_add_text(out, "]");
    }
    buffer_add_text(out, "],\"pockets\":[");
    for (uint32_t i = 0; i < outline.pocket_count; i++) {
        add_point(out, i == 0 ? "[" : ",[", outline.pockets[i].centre);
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
        if (spins[id].drop.number != drop) continue;
        wire_pocket(out, state->status.run, spins[id].drop.t, id, spins[id].drop.pocket);
        return true;
    }
    return false;
}
