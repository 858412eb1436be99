#include "server/net/write_queue.h"

/* This many fragments take about a quarter of a millisecond to write. */
enum { MIN_GRANTS = 4 };
/* Each pass polls every socket, so with more sockets a pass must do more to be worth that cost. */
enum { SOCKETS_PER_GRANT = 32 };

void write_queue_request(List *queue, WriteTurn *turn, struct lws *wsi) {
    if (turn->stage == TURN_GRANTED) lws_callback_on_writable(wsi);
    if (turn->stage != TURN_NONE) return;
    *turn = (WriteTurn){.wsi = wsi, .stage = TURN_WAITING};
    list_append(queue, &turn->link);
}

void write_queue_leave(List *queue, WriteTurn *turn) {
    if (turn->stage == TURN_WAITING) list_remove(queue, &turn->link);
    turn->stage = TURN_NONE;
}

void write_queue_grant(List *queue, size_t sockets) {
    for (size_t left = MIN_GRANTS + sockets / SOCKETS_PER_GRANT; left > 0 && queue->first; left--) {
        WriteTurn *turn = CONTAINER_OF(list_take(queue), WriteTurn, link);
        turn->stage = TURN_GRANTED;
        lws_callback_on_writable(turn->wsi);
    }
    /* If none of those sockets has room, the loop must still not sleep while others wait. */
    if (queue->first)
        lws_cancel_service(lws_get_context(CONTAINER_OF(queue->first, WriteTurn, link)->wsi));
}
