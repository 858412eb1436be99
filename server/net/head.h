#pragma once

#include <libwebsockets.h>

#include "server/feed/query.h"
#include "server/net/body.h"
#include "server/net/listener.h"

enum { HEADER_SIZE = 512 };

/* The request line and the headers of an HTTP request or a WebSocket upgrade. */
typedef struct {
    const char *method;
    char path[256];
    char origin[HEADER_SIZE]; /* "" unless an Origin was sent and has passed its check. */
    char authorization[HEADER_SIZE];
    bool forwarded;                 /* A header shows that the request came through a proxy. */
    char forwarded_peer[PEER_SIZE]; /* The client's address according to the proxy, or "". */
    bool expects_continue, accepts_chunks;
    Body body; /* The reader for the body that the headers announce. */
} Head;

/* Reads the head that libwebsockets has parsed. It fails on a broken request line or a foreign Host
 * or Origin, but fills `head` even then, so that the refusal can be sent properly. */
bool head_read(struct lws *wsi, const Config *config, bool loopback, Head *head, Error *error);
/* Reads the URL's parameters into `query`. */
bool head_read_query(struct lws *wsi, Query *query, Error *error);
