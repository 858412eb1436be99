/* The listening socket. We open it ourselves, because libwebsockets may bind more addresses than it
 * was asked to, and does not say why it failed. */
#pragma once

#include "base/error.h"

enum { PEER_SIZE = 48 };

typedef struct {
    int socket;   /* Does not block. */
    int spare_fd; /* A descriptor to give up when there is no other, so that a newcomer can be told.
                   */
    int port;
    bool loopback;
    char address[PEER_SIZE + 2]; /* As a URL spells it. */
} Listener;

bool listener_open(Listener *listener, const char *host, int port, Error *error);
/* Fails where listener_open() would, unless the port is merely in use. It does not listen. */
bool listener_check(const char *host, int port, bool *loopback, Error *error);
/* A socket set up for streaming and its peer's address, or one of these. */
enum { ACCEPT_NONE_WAITING = -1, ACCEPT_NO_DESCRIPTOR = -2 };
int listener_accept(const Listener *listener, char peer[PEER_SIZE]);
/* Sends `farewell` on an accepted socket, and closes it. */
void listener_reject(int socket, const char *response);
/* The same for the next who is waiting. It needs no free descriptor. */
void listener_reject_next(Listener *listener, const char *response);
