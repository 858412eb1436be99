#include "wire/impacts.h"

#include "wire/cloth.h"

static const char *type_of(const WorldImpact *impact) {
    if (impact->dropped) return "pocket";
    return impact->wall ? "wall_hit" : "collision";
}

void impacts_add_json(Buffer *out, const WorldImpact *impact) {
    if (impact->dropped) {
        wire_pocket(out, 1, impact->t, impact->ball, impact->other);
        return;
    }
    buffer_add_string(out, "{\"type\":", type_of(impact));
    buffer_add_number(out, ",\"t\":", impact->t);
    buffer_add_count(out, ",\"balls\":[", impact->ball);
    if (!impact->wall) buffer_add_count(out, ",", impact->other);
    buffer_add_text(out, "]");
    if (impact->wall) buffer_add_string(out, ",\"wall\":", impact->wall);
    buffer_add_number(out, ",\"impulse\":", impact->impulse);
    buffer_add_text(out, "}\n");
}

void impacts_add_header(Buffer *out) { buffer_add_text(out, "type,t,ball,other,wall,impulse\n"); }

void impacts_add_row(Buffer *out, const WorldImpact *impact) {
    buffer_add_text(out, type_of(impact));
    buffer_add_number(out, ",", impact->t);
    buffer_add_count(out, ",", impact->ball);
    buffer_add_text(out, ",");
    if (!impact->wall) buffer_add_count(out, "", impact->other);
    buffer_printf(out, ",%s,", impact->wall ? impact->wall : "");
    if (!impact->dropped) buffer_add_number(out, "", impact->impulse);
    buffer_add_text(out, "\n");
}
