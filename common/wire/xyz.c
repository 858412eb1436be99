#include "wire/xyz.h"

/* OVITO takes velocities from `velo`, while ASE computes them from `masses` and `momenta`. */
#define PROPERTIES "species:S:1:pos:R:3:velo:R:3:radius:R:1:masses:R:1:momenta:R:3:id:I:1:color:R:3"
#define CLOTH_PROPERTIES ":angular_velocity:R:3:pocketed:I:1"

/* The format has three dimensions, so the box is given the depth of an average ball. */
static void add_comment_line(Buffer *out, const Frame *frame) {
    const FramePosition *position = &frame->position;
    frame_add_float(out, "Lattice=\"", frame->width);
    frame_add_float(out, " 0.0 0.0 0.0 ", frame->height);
    frame_add_float(out, " 0.0 0.0 0.0 ", frame->count > 0 ? 2 * frame->mean_radius : 1);
    buffer_add_text(out, "\" Properties=" PROPERTIES);
    if (frame->on_cloth) buffer_add_text(out, CLOTH_PROPERTIES);
    buffer_printf(out, " pbc=\"%c %c F\"", frame->periodic_x ? 'T' : 'F',
                  frame->periodic_y ? 'T' : 'F');
    frame_add_float(out, " Time=", frame->t);
    buffer_add_count(out, " tick=", position->tick);
    if (position->at_ms > 0) {
        buffer_add_count(out, " seq=", position->seq);
        buffer_add_count(out, " run=", position->run);
        buffer_add_count(out, " at=", (uint64_t)position->at_ms);
    }
    buffer_add_text(out, "\n");
}

static void add_plane_vector(Buffer *out, double x, double y) {
    frame_add_float(out, " ", x);
    frame_add_float(out, " ", y);
    buffer_add_text(out, " 0.0");
}

static void add_ball(Buffer *out, const Frame *frame, uint32_t id) {
    const FrameBall *ball = &frame->balls[id];
    const BallSample *sample = &ball->sample;
    buffer_add_text(out, "X"); /* This is the symbol for an atom of no element. */
    add_plane_vector(out, sample->x, sample->y);
    add_plane_vector(out, sample->vx, sample->vy);
    frame_add_float(out, " ", ball->radius);
    frame_add_float(out, " ", ball->mass);
    add_plane_vector(out, ball->mass * sample->vx, ball->mass * sample->vy);
    buffer_add_count(out, " ", id);
    for (int shift = 16; shift >= 0; shift -= 8) {
        /* Three decimals tell all 256 levels of a colour apart. */
        unsigned thousandths = ((ball->color >> shift & 0xff) * 1000 + 127) / 255;
        frame_add_float(out, " ", thousandths / 1000.0);
    }
    if (frame->on_cloth) {
        frame_add_float(out, " ", ball->spin.wx);
        frame_add_float(out, " ", ball->spin.wy);
        frame_add_float(out, " ", ball->spin.wz);
        buffer_add_count(out, " ", ball->spin.pocketed);
    }
    buffer_add_text(out, "\n");
}

void xyz_add_frame(Buffer *out, const Frame *frame) {
    buffer_add_count(out, "", frame->count);
    buffer_add_text(out, "\n");
    add_comment_line(out, frame);
    for (uint32_t id = 0; id < frame->count; id++) add_ball(out, frame, id);
}
