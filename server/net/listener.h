/* The listening socket, and the links that lead to it. We open the socket ourselves, because
 * libwebsockets may bind more addresses than it was asked to, and does not say why it failed. */
#pragma once

#include "server/runtime/access.h"

enum { PEER_SIZE = 48 };

typedef struct {
    int socket;   /* It is non-blocking. */
    int spare_fd; /* It is closed when descriptors run out, so that a client can be refused. */
    int port;
    bool loopback;
    char address[PEER_SIZE + 2]; /* An IPv6 address is in brackets, as in a URL. */
} Listener;

bool listener_open(Listener *listener, const char *host, int port, Error *error);
/* Fails where listener_open() would, unless the port is merely in use. It does not listen. */
bool listener_check(const char *host, int port, bool *loopback, Error *error);

enum { ACCEPT_NONE_WAITING = -1, ACCEPT_NO_DESCRIPTOR = -2 };
/* Returns a socket that is set up for streaming, and fills `peer` with its address. Otherwise it
 * returns one of the two values above. */
int listener_accept(const Listener *listener, char peer[PEER_SIZE]);
/* Sends `response` on an accepted socket, and closes the socket. */
void listener_reject(int socket, const char *response);
/* Accepts and rejects the next waiting client, even when the process has no free descriptor. */
void listener_reject_next(Listener *listener, const char *response);

/* Fails unless the certificate and the key can be read and belong together, or none is set.
 * libwebsockets would start without a missing file, and not say what is wrong with a bad one. */
bool tls_check(const Config *config, Error *error);

const char *links_scheme(const Config *config);
/* Appends the page's address, which ends in a slash, and returns whether other machines can use it.
 * The first choice is the `public_url` setting. The second is `page_url`, the URL of a page that a
 * client has open (or ""), unless that is a loopback URL and the server listens more widely. The
 * last is the listener's address, or the machine's LAN address if it listens on all. */
bool links_add_page(Buffer *out, const Config *config, const Listener *listener,
                    const char *page_url);
/* Appends the URL fragment that passes `token` to the page, unless the token is empty. */
void links_add_token(Buffer *out, const Token *token);
