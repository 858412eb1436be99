/* The commands that a table takes, read from JSON. One table of them serves every way in. */
#pragma once

#include "scene/scene.h"

typedef enum {
    COMMAND_START,
    COMMAND_PAUSE,
    COMMAND_SET,
    COMMAND_RESET,
    COMMAND_LOAD,
    COMMAND_STEP,
    COMMAND_ADVANCE,
    COMMAND_KINDS
} CommandKind;

typedef struct {
    CommandKind kind;
    Scene scene;    /* load: the scene. set and reset: the keys to merge. */
    uint32_t seed;  /* Drawn on arrival, for a scene that asks for a random one. */
    uint64_t ticks; /* step */
    double until;   /* advance */
} Command;

enum { COMMAND_ID_SIZE = 264 };

/* Reads and checks a command. `id` receives the JSON text of its id, or "", whenever that much can
 * be read. On failure `command` is left empty. */
bool command_parse(const char *text, size_t size, Command *command, char id[COMMAND_ID_SIZE],
                   Error *error);
void command_clear(Command *command);

const char *command_name(CommandKind kind);
/* Whether it ends a step or an advance that is taking long. */
bool command_cancels(CommandKind kind);
