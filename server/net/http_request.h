/* Reads what a client sends: the head of an HTTP request, the checks on its Host and Origin, its
 * body, and the size limits that bodies share with WebSocket messages. Nothing here writes to a
 * socket. */
#pragma once

#include <libwebsockets.h>

#include "server/feed/query.h"
#include "server/net/listener.h"

/* Finds a request's body in the bytes that follow its head. It also decodes chunks, which
 * libwebsockets does not do. A zeroed Body has ended. */
typedef struct {
    enum { BODY_ENDED, BODY_DATA, BODY_CHUNK_SIZE, BODY_CHUNK_END, BODY_TRAILER } stage;
    bool chunked, has_size, past_size;
    /* In BODY_DATA this counts the bytes still to come. In BODY_CHUNK_SIZE it is the size read so
     * far, and in BODY_TRAILER it is 1 if the current line has any text. */
    uint64_t remaining;
} Body;

Body body_of_length(uint64_t length);
Body body_in_chunks(void);

static inline bool body_is_open(const Body *body) { return body->stage != BODY_ENDED; }

/* Appends to `out` the part of `bytes` that is the body's data. If the chunks are malformed, it
 * ends the body and returns false. */
bool body_read(Body *body, const char *bytes, size_t size, Buffer *out);

/* These two checks keep out the pages of other sites. Pass "" for a header that was not sent. The
 * first fails if a loopback server is addressed by a foreign name, which happens when a page points
 * its own host name at 127.0.0.1 (DNS rebinding). */
bool origin_check_host(const Config *config, bool loopback, const char *host, Error *error);
/* Fails if the page is from a foreign origin. A browser lets any page open a WebSocket to any
 * server, and only reports in Origin where the page came from. */
bool origin_check(const Config *config, const char *origin, const char *host, Error *error);

enum { HEADER_SIZE = 512 };

/* The request line and the headers of an HTTP request or a WebSocket upgrade. */
typedef struct {
    const char *method;
    char path[256];
    char origin[HEADER_SIZE]; /* "" unless an Origin was sent and has passed its check. */
    char host[HEADER_SIZE], authorization[HEADER_SIZE], if_none_match[HEADER_SIZE];
    bool forwarded;                 /* A header shows that the request came through a proxy. */
    char forwarded_peer[PEER_SIZE]; /* The client's address according to the proxy, or "". */
    bool expects_continue, accepts_chunks, accepts_gzip;
    Body body; /* The reader for the body that the headers announce. */
} Head;

/* Reads the head that libwebsockets has parsed. It fails on a broken request line or a foreign Host
 * or Origin, but fills `head` even then, so that the refusal can be sent properly. */
bool head_read(struct lws *wsi, const Config *config, bool loopback, Head *head, Error *error);
/* Reads the URL's parameters into `query`. */
bool head_read_query(struct lws *wsi, Query *query, Error *error);

#define OWN_SUBPROTOCOL "carom"
/* libwebsockets takes no longer name, and no longer list of names. */
enum { SUBPROTOCOL_SIZE = 64, SUBPROTOCOL_LIST_SIZE = 127 };

/* Returns whether the request asks for one of the two upgrades that libwebsockets knows. */
bool head_has_known_upgrade(struct lws *wsi);
/* Fails on a WebSocket handshake that libwebsockets would hang up on without an answer. It sets
 * `subprotocol` to the one to confirm: ours if that is offered, or else the first, or else "". */
bool head_read_handshake(struct lws *wsi, char subprotocol[SUBPROTOCOL_SIZE], Error *error);

/* How long a client has to finish a request, to read more, or to show a token that it needs. */
#define CLIENT_TIMEOUT_NS (30 * NS_PER_S)

/* A message of up to this size is parsed on the network thread, and claims no memory while it is
 * being received. */
enum { SHORT_MESSAGE_BYTES = 16384 };

/* The request body or WebSocket message that is being received. */
typedef struct {
    Buffer text;
    JsonMeter meter; /* It has seen all of `text`, unless the message is short. */
    Claim memory;
    uint64_t deadline_ns; /* While it holds a claim, more of it must arrive by this time. */
    bool oversized;       /* It has been refused, and the rest of it is being discarded. */
} Inbound;

/* The size of the longest message that a controller may send. */
uint64_t inbound_max_size(const Config *config);
/* Fails if a sender with `role` may not send a message of `size` bytes. */
bool inbound_check_size(const Config *config, Role role, uint64_t size, Error *error);
/* Checks the message after `added` bytes were appended to its text. The current body, chunk or
 * frame has `remaining` more to come. The check fails only once, when the message passes its limit
 * or finds no memory. After that `oversized` is set, and each call discards what has arrived. */
bool inbound_check(Inbound *inbound, const Config *config, Role role, size_t added,
                   uint64_t remaining, Error *error);
/* Passes the message's claim to the caller, who takes its text too. */
Claim inbound_take_memory(Inbound *inbound);
void inbound_discard(Inbound *inbound);
/* Postpones a deadline by a second for each 1,000 bytes received, but to no later than
 * CLIENT_TIMEOUT_NS from now. A sender who is slower than that therefore runs out of time. */
uint64_t inbound_extend_deadline(uint64_t deadline_ns, size_t size);
