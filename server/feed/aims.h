/* The cues that are being aimed at one table, and what each reader has been told of them. They are
 * no part of the table's state. Only the newest aim of each cue is kept, so neither a fast sender
 * nor a slow reader makes a backlog. The caller supplies the time. */
#pragma once

#include "server/feed/message.h"
#include "table/command.h"

enum { MAX_CUES = 32 };

/* Whoever aims: a WebSocket, or an address that sends its commands over HTTP. */
typedef struct {
    const void *socket; /* It is NULL for HTTP. */
    char address[48];   /* It is "" for a WebSocket, and for no one. */
} Aimer;

/* A cue's place in the list, counted from 1, is the `player` of its messages. */
typedef struct {
    Aimer aimer;       /* Who holds the cue, or held it last. */
    Message *message;  /* The aim that readers are given, or NULL if they see the cue as down. */
    Message *next;     /* A newer aim that waits to be published, or NULL. */
    uint64_t revision; /* The table's revision when `message` last changed. */
    uint64_t expires_ns;
} Cue;

/* A table's cues. All zeros means that none is raised. */
typedef struct {
    Cue cues[MAX_CUES];
    uint64_t revision;   /* It counts the changes that readers can see. */
    uint64_t publish_ns; /* No waiting aim is published before this time. */
} Aims;

/* Takes an `aim` command that has a shot. Fails if others have raised all the cues. */
bool aims_raise(Aims *aims, const Aimer *aimer, const Command *command, uint64_t now_ns,
                Error *error);
/* Puts down the aimer's cue, if it has one. */
void aims_put_down(Aims *aims, const Aimer *aimer);
/* Puts down every cue, which also frees all that `aims` holds. */
void aims_put_down_all(Aims *aims);
/* Publishes the waiting aims if the rate allows it, and puts down the cues that have been left
 * alone for too long. Returns when to call it again, or NEVER. */
uint64_t aims_update(Aims *aims, uint64_t now_ns);

/* One reader's place among a table's aims. All zeros means that it has been told nothing. */
typedef struct {
    const void *socket; /* The reader is not sent the aims of this WebSocket. It may be NULL. */
    uint64_t revision;  /* The reader has been told of the changes up to this one. */
    uint32_t raised;    /* A bit for each cue that the reader takes to be raised. */
} AimReader;

bool aims_have_news(const Aims *aims, const AimReader *reader);
/* Returns a reference to the reader's next `aim` message, or NULL if there is none. */
Message *aims_pull(const Aims *aims, AimReader *reader);
