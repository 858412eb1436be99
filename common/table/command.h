/* The commands that a table takes, read from JSON. One table of them serves every way in. */
#pragma once

#include "base/token.h"
#include "scene/scene.h"

typedef enum {
    COMMAND_START,
    COMMAND_PAUSE,
    COMMAND_SET,
    COMMAND_RESET,
    COMMAND_LOAD,
    COMMAND_STEP,
    COMMAND_ADVANCE,
    COMMAND_SHOOT,
    COMMAND_PLACE,
    COMMAND_PREVIEW,
    COMMAND_REWIND,
    COMMAND_AUTH,
    COMMAND_TABLES,
    COMMAND_TIME,
    COMMAND_SYNC,
    COMMAND_KINDS
} CommandKind;

typedef struct {
    CommandKind kind;
    Scene scene;         /* load: the scene. set and reset: the keys to merge. */
    uint32_t seed;       /* Drawn on arrival, for a scene that asks for a random one. */
    uint64_t ticks;      /* step */
    double until;        /* advance */
    uint32_t ball;       /* shoot and place */
    double x, y;         /* Its new velocity, or its new position. */
    double follow, side; /* Where the tip strikes, in radii above and right of the centre. */
    uint64_t seq;        /* rewind */
    double hz;           /* sync; 0 to keep the rate. */
    Token token;         /* auth */
} Command;

enum { COMMAND_ID_SIZE = 259 };

/* Reads and checks a command. `id` receives the JSON text of its id, or "", whenever that much can
 * be read. On failure `command` is left empty. */
bool command_parse(const char *text, size_t size, Command *command, char id[COMMAND_ID_SIZE],
                   Error *error);
/* Likewise from an object that has neither `cmd` nor `id`. */
bool command_read(CommandKind kind, const cJSON *arguments, Command *command, Error *error);
/* Writes it as JSON, for the record. A list of balls is given only as its length, `listed`. */
void command_write(Buffer *out, const Command *command);
void command_clear(Command *command);

enum { MAX_ARGUMENTS = 8 };

typedef struct {
    const char *name;
    const char *summary;
    const char *keys[MAX_ARGUMENTS]; /* In the order that a command line gives their values. */
    /* `arguments` is the command without `cmd` and `id`. */
    bool (*read)(const cJSON *arguments, Command *command, Error *error);
    bool scene_keys; /* It takes the keys of a scene, in place of `keys`. */
    bool cancels;    /* It ends a step or an advance that is taking long. */
    bool for_server; /* The server answers it, for any role; it never reaches a table. */
} CommandSpec;

const CommandSpec *command_spec(CommandKind kind);
Names command_names(void);
