#include "lib/mirror.h"

#include "base/text.h"

static void replace(Message **slot, Message *message) {
    message_destroy(*slot);
    *slot = message;
}

void mirror_free(Mirror *mirror) {
    playback_clear(&mirror->playback);
    replace(&mirror->next_scene, NULL);
    replace(&mirror->tables, NULL);
}

static bool fits(const Frame *frame, double run, size_t n) {
    return frame->run == run && (!frame->key || frame->count == n);
}

static void take_frame(Mirror *mirror, Message *message) {
    Frame *frame = &message->frame;
    const SceneMessage *next = mirror->next_scene ? &mirror->next_scene->scene : NULL;
    if (next && frame->key && fits(frame, next->run, next->n)) {
        /* A restarted server counts its runs from 1 again, so a new link is always a new start. */
        if (!mirror->live) playback_clear(&mirror->playback);
        mirror->run = next->run;
        mirror->n = next->n;
        frame->scene = mirror->next_scene;
        mirror->next_scene = NULL;
        mirror->live = true;
    }
    if (!mirror->live || !fits(frame, mirror->run, mirror->n)) {
        message_destroy(message);
        return;
    }
    if (!frame->running) mirror->pace.late = false;
    playback_add(&mirror->playback, message);
}

static void lose_link(Mirror *mirror, const char *reason) {
    mirror->live = false;
    mirror->pace.late = false;
    replace(&mirror->next_scene, NULL);
    text_copy(mirror->fault, sizeof mirror->fault, reason);
}

static void take_hello(Mirror *mirror, const Hello *hello) {
    mirror->hello = *hello;
    mirror->locked = hello->permission == MAY_NOTHING;
    if (mirror->locked)
        lose_link(mirror, "the server is private; give its token with --token-file or CAROM_TOKEN");
}

static void take_loss(Mirror *mirror, const char *reason) {
    /* A private server soon hangs up on a stranger, which is no news. */
    mirror->locked = mirror->hello.permission == MAY_NOTHING;
    if (mirror->locked)
        mirror->hello.permission = MAY_WATCH;
    else
        lose_link(mirror, reason);
}

void mirror_take(Mirror *mirror, Message *message) {
    switch (message->type) {
    case MESSAGE_SCENE: replace(&mirror->next_scene, message); return;
    case MESSAGE_FRAME: take_frame(mirror, message); return;
    case MESSAGE_TABLES: replace(&mirror->tables, message); return;
    case MESSAGE_HELLO: take_hello(mirror, &message->hello); break;
    case MESSAGE_PACE: mirror->pace = message->pace; break;
    case MESSAGE_REFUSAL: text_copy(mirror->refusal, sizeof mirror->refusal, message->words); break;
    case MESSAGE_LOST: take_loss(mirror, message->words); break;
    case MESSAGE_HEARTBEAT:
    case MESSAGE_TIME: break;
    }
    message_destroy(message);
}

const SceneMessage *mirror_scene(const Mirror *mirror) {
    return mirror->playback.scene ? &mirror->playback.scene->scene : NULL;
}

const Frame *mirror_state(const Mirror *mirror) {
    return mirror->playback.scene ? &mirror->playback.shown : NULL;
}
