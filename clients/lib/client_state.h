/* What a viewer knows of a table, kept up from messages. `Mirror mirror = {0}` knows nothing. */
#pragma once

#include "lib/playback.h"

typedef struct {
    bool live;                   /* The link is up, and has brought a scene and its state. */
    char fault[TEXT_CAPACITY];   /* Why it is not, or "" during the first attempt. */
    char refusal[TEXT_CAPACITY]; /* The latest refusal, until the owner clears it. */
    bool locked;                 /* The fault is that the server is private. */
    Hello hello;
    Pace pace;
    Playback playback;   /* Outlasts a lost link. */
    Message *next_scene; /* Waits for its first frame. */
    double run;          /* Of the newest scene in `playback`, */
    size_t n;            /* and its number of balls. */
    Message *tables;     /* The server's, as last listed, or NULL. */
} ClientState;

void client_state_free(ClientState *state);
/* Takes over `message`. A frame that does not fit the scene is dropped. */
void client_state_apply(ClientState *state, Message *message);

/* Those of the instant shown. Both are NULL until there is something to show. */
const SceneMessage *client_state_scene(const ClientState *state);
const Frame *client_state_frame(const ClientState *state);
