#include "wire/impacts.h"

#include "wire/cloth.h"

static const char *type_of(const WorldEvent *event) {
    if (event->outcome.kind == EVENT_DROP) return "pocket";
    return event->outcome.wall ? "wall_hit" : "collision";
}

void impacts_add_json(Buffer *out, const WorldEvent *event) {
    if (event->outcome.kind == EVENT_DROP) {
        wire_pocket(out, 1, event->t, event->ball, event->outcome.pocket);
        return;
    }
    buffer_add_string(out, "{\"type\":", type_of(event));
    buffer_add_number(out, ",\"t\":", event->t);
    buffer_add_count(out, ",\"balls\":[", event->ball);
    if (!event->outcome.wall) buffer_add_count(out, ",", event->other);
    buffer_add_text(out, "]");
    if (event->outcome.wall) buffer_add_string(out, ",\"wall\":", event->outcome.wall);
    buffer_add_number(out, ",\"impulse\":", event->outcome.impulse);
    buffer_add_text(out, "}\n");
}

void impacts_add_header(Buffer *out) { buffer_add_text(out, "type,t,ball,other,wall,impulse\n"); }

void impacts_add_row(Buffer *out, const WorldEvent *event) {
    buffer_add_text(out, type_of(event));
    buffer_add_number(out, ",", event->t);
    buffer_add_count(out, ",", event->ball);
    buffer_add_text(out, ",");
    if (event->outcome.kind == EVENT_COLLISION) buffer_add_count(out, "", event->other);
    if (event->outcome.kind == EVENT_DROP) buffer_add_count(out, "", event->outcome.pocket);
    buffer_printf(out, ",%s,", event->outcome.wall ? event->outcome.wall : "");
    if (event->outcome.kind != EVENT_DROP) buffer_add_number(out, "", event->outcome.impulse);
    buffer_add_text(out, "\n");
}
