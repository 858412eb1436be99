/* What the server says, decoded for a viewer. All text is safe to show, and all numbers finite. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HELLO_MAX_SCENES = 32, NAME_SIZE = 80, TEXT_CAPACITY = 512 };

typedef enum { MAY_CONTROL, MAY_WATCH, MAY_NOTHING } Permission;

typedef struct {
    Permission permission;
    bool replay; /* The server plays a recording. */
    char scenes[HELLO_MAX_SCENES][NAME_SIZE];
    int scene_count;
} Hello;

typedef char Name[NAME_SIZE];

typedef struct {
    Name *names; /* In alphabetical order. */
    int count;   /* At least 1. */
} TableList;

enum { TABLE_MAX_POCKETS = 16, TABLE_MAX_EDGES = 3 * TABLE_MAX_POCKETS };

/* The edge of a cushion, with the cloth on its left. */
typedef struct {
    double x0, y0, x1, y1;
} CushionEdge;

typedef struct {
    double x, y, radius;
} PocketCircle;

/* `TableOutline outline = {0}` is none: the table is a plain box. */
typedef struct {
    CushionEdge edges[TABLE_MAX_EDGES]; /* Anticlockwise. With holes, in threes: jaw, rail, jaw. */
    PocketCircle pockets[TABLE_MAX_POCKETS];
    int edge_count, pocket_count;
    double jaw_depth, reach; /* How far outside the rectangle the noses go, and the holes. */
} TableOutline;

typedef struct {
    double radius, mass;
    uint32_t color; /* 0xrrggbb */
    bool striped;
} BallAppearance;

typedef struct {
    double run;
    char name[NAME_SIZE], description[TEXT_CAPACITY];
    double width, height; /* Above 0. */
    bool cloth;           /* That model: lengths are metres, and ball 0 is the cue ball. */
    TableOutline outline;
    size_t n;
    size_t first_numbered; /* Balls with a lower id carry no number. */
    bool seeded;           /* Another seed would place some ball elsewhere. */
    BallAppearance *balls; /* By id. */
} SceneMessage;

/* How a ball moves from time `t` on. */
typedef struct {
    size_t id;
    double t, x, y, vx, vy, ax, ay;
    bool pocketed;
} BallChange;

/* A `motion` message, or a state, which is a key frame. */
typedef struct {
    double run, tick, t, dt, at_ms, delay_ms, energy;
    double hits; /* Collisions and wall hits. */
    bool running;
    bool motion;                /* It is of that feed. */
    bool key;                   /* The changes are one for each ball, in order of id. */
    char reason[TEXT_CAPACITY]; /* Why the table paused itself, or "". */
    size_t count;
    BallChange *changes;   /* In order of time. */
    struct Message *scene; /* Owned. The receiver may attach one that starts with this frame. */
} Frame;

typedef struct {
    double sent_ms; /* The command's id. */
    double server_ms;
} TimeReply;

typedef struct {
    bool late;
    double hz, tick_hz;
} Pace;

typedef enum {
    MESSAGE_HELLO,
    MESSAGE_SCENE,
    MESSAGE_FRAME,
    MESSAGE_HEARTBEAT,
    MESSAGE_PACE,
    MESSAGE_REFUSAL,
    MESSAGE_TABLES, /* The reply to `tables`. */
    MESSAGE_TIME,   /* The reply to `time`. */
    MESSAGE_LOST,   /* Not from the server: the link ended, or could not be made. */
} MessageType;

typedef struct Message {
    MessageType type;
    uint64_t arrived_ns;  /* For the receiver to fill in. */
    struct Message *next; /* For whichever queue holds it. */
    union {
        Hello hello;
        SceneMessage scene;
        Frame frame;
        TimeReply time;
        Pace pace;
        TableList tables;
        char text[TEXT_CAPACITY]; /* Of a refusal or a loss. */
    };
} Message;

/* NULL for rubbish, and for what a viewer has no use for: a reply that only says yes, the
 * refusal of a command with an id (the user's have none), a type that it does not know. */
Message *message_decode(const char *text, size_t size);
Message *message_lost(const char *reason);
void message_destroy(Message *message);
