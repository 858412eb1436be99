#include "server/feed/edition.h"

/* Up to here, encoding takes less time than handing the work to another thread and back. */
enum { MAX_BALLS_INLINE = 2000 };

static void encode(AsyncWork *async) {
    Edition *edition = CONTAINER_OF(async, Edition, async);
    const State *source = edition->source;
    EditionKind kind = edition->kind;
    WireStyle style = {.exact = kind == EDITION_EXACT || kind == EDITION_EXACT_BARE,
                       .without_balls = kind == EDITION_ROUNDED_BARE || kind == EDITION_EXACT_BARE};
    if (kind != EDITION_SNAPSHOT &&
        source->status.scene_revision != edition->status.scene_revision) {
        Buffer text = message_begin();
        wire_scene(&text, source, style);
        edition->new_scene = message_finish_as(&text, TYPE_SCENE);
    }
    Buffer text = message_begin();
    if (kind == EDITION_SNAPSHOT) {
        wire_snapshot(&text, source);
    } else {
        wire_state(&text, source, style);
    }
    edition->new_state =
        message_finish_as(&text, kind == EDITION_SNAPSHOT ? TYPE_OTHER : TYPE_STATE);
}

static void replace(const Edition *edition, Message **old, Message **fresh) {
    if (!*fresh) return;
    message_retire(*old, edition->readers);
    *old = *fresh;
    *fresh = NULL;
}

static void adopt(Edition *edition) {
    replace(edition, &edition->scene, &edition->new_scene);
    replace(edition, &edition->state, &edition->new_state);
    edition->status = edition->source->status;
    state_release(edition->source);
    edition->source = NULL;
}

static void encoded(AsyncWork *async) {
    Edition *edition = CONTAINER_OF(async, Edition, async);
    adopt(edition);
    edition->on_ready(edition->owner);
}

bool edition_update(Edition *edition, const Services *services, State *state) {
    if (edition->source) return false;
    edition->source = state_retain(state);
    services->usage->encoded_states++;
    if (state->status.count <= MAX_BALLS_INLINE) {
        encode(&edition->async);
        adopt(edition);
        return false;
    }
    edition->async = (AsyncWork){.work = encode, .done = encoded};
    async_work_start(services->mailbox, services->workers, &edition->async);
    return true;
}

void edition_clear(Edition *edition) {
    message_retire(edition->scene, edition->readers);
    message_retire(edition->state, edition->readers);
    edition->scene = edition->state = NULL;
    edition->status = (TableStatus){0};
}
