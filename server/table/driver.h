/* Drives one table as a job on the workers. The driver ticks the table on schedule, gives it its
 * commands in order between ticks, and passes its states to the network thread. What a tick or a
 * command does is up to the table's source, which is live (live_source.h) or recorded
 * (recorded_source.h). */
#pragma once

#include "server/runtime/services.h"
#include "server/table/meter.h"
#include "server/table/request.h"
#include "server/table/state_window.h"
#include "server/table/ticker.h"

/* A tick or a long command may keep another command waiting for this long. */
#define DRIVER_PATIENCE_NS (100 * NS_PER_MS)

typedef struct Driver Driver;
typedef struct Source Source;

/* The seqs that a table can go back to. */
typedef struct {
    uint64_t first;
    uint64_t last; /* 0 if the history grows with the table. */
} HistoryRange;

/* The functions of one kind of source. A "long command" is one that takes time and is answered
 * when it ends: a step, an advance, or a seek in a recording. */
typedef struct {
    /* Publishes the first state. */
    void (*start)(Source *source);
    /* The rate at which the table ticks while it runs. */
    double (*tick_hz)(const Source *source);
    /* Whether execute() would accept the command. Changes nothing. */
    bool (*accepts)(Source *source, const Command *command);
    /* Carries out a parsed request, or sets its error. Returns true if a long command has begun. */
    bool (*execute)(Source *source, Request *request);
    /* Works briefly on the long command or, if there is none, on the tick that is due. */
    void (*work)(Source *source, uint64_t now_ns);
    /* Ends the long command early. */
    void (*cancel)(Source *source, const Error *reason);
    /* Publishes the present state, if it may be seen yet. */
    void (*show)(Source *source, uint64_t due_ns);
    /* The job's last call. After it, only the two functions below may be called. */
    void (*stop)(Source *source);
    /* Any thread may call this. It may wait for the disk. */
    bool (*read_history)(const Source *source, HistoryRange *range, Error *error);
    /* Frees a source that has stopped, or that never started. */
    void (*destroy)(Source *source);
} SourceKind;

/* The first member of each kind of source. */
struct Source {
    const SourceKind *kind;
    Driver *driver;            /* Set by driver_init(). */
    TableRecord record;        /* The table's name, history and id. The lease is not kept up. */
    const TableStatus *status; /* The table as its clients see it. Only the job may read it. */
    Error closing;             /* The answer to requests that are waiting when the driver stops. */
};

typedef struct {
    uint64_t (*now_ns)(void);
    int64_t (*utc_ms)(uint64_t time_ns); /* Converts a time from now_ns(). */
} DriverClock;

/* What a table has produced since the network thread last asked. */
typedef struct {
    StateWindow states;
    bool has_pace;
    Pace pace;
} DriverUpdates;

struct Driver {
    Job job;
    const Services *services;
    DriverClock clock;
    Source *source;

    /* The owner sets the `run` of these two, which the driver posts to the mailbox. */
    Callback on_updates; /* driver_take_updates() has something to give. */
    Callback on_stopped; /* This is posted last. */

    /* Any thread may use these three. */
    Meter meter;
    atomic_uint followers; /* The number of motion feeds, which the feeds keep up. */
    atomic_bool stopping;  /* Slow work in a source gives up once this is set. */

    uv_mutex_t lock; /* Guards the three fields below. */
    List inbox;      /* Requests that the job has not yet seen. */
    DriverUpdates updates;
    bool updates_posted;

    /* The rest belongs to the job, and so to the source too. */
    Claim memory;      /* The table's footprint, which the source sets. */
    uint64_t retry_ns; /* The source sets this to hold the table until that time; else it is 0. */
    List queue;
    Request *long_command; /* NULL if none is in progress. */
    uint64_t long_command_began_ns;
    Link *examined; /* No request in the queue up to this one cancels the long command. */
    Ticker ticker;
    bool in_tick;
    uint64_t tick_began_ns, tick_due_ns;
    uint64_t shown_seq, shown_ns;
    MotionLog changes;     /* The changes of motion since the last state that was published. */
    TableStatus published; /* The status of that state. */
};

/* Takes `source` and publishes its first state. The owner must then call driver_take_updates()
 * once, before it gives `driver->job` to the workers. */
void driver_init(Driver *driver, const Services *services, DriverClock clock, Source *source);
/* Takes `request`, and posts it to the mailbox once it has been answered. */
void driver_submit(Driver *driver, Request *request);
/* The caller clears the states. */
DriverUpdates driver_take_updates(Driver *driver);
/* Asks the job to refuse the requests that are waiting, and to end. Submit none afterwards. */
void driver_stop(Driver *driver);
/* Frees the source and all else, once `on_stopped` has been run. */
void driver_clear(Driver *driver);

/* The remaining functions are for sources. */

/* Begins a tick, unless one is in progress. Outside a long command, it is the tick that is due. */
void driver_begin_tick(Driver *driver, uint64_t now_ns);
/* Counts the tick in progress as done, and returns the time. */
uint64_t driver_end_tick(Driver *driver);
/* Has the source publish its present state, unless that has been shown already. */
void driver_show(Driver *driver, uint64_t due_ns);
/* Whether it is time to show viewers how far a long command has got. */
bool driver_is_progress_due(const Driver *driver, uint64_t now_ns);
/* Takes `state` and passes it on, with the changes of motion that led to it in `world`. Without a
 * world, the motion feed sends a key frame. */
void driver_publish(Driver *driver, State *state, World *world, uint64_t due_ns);
/* Records the changes of motion in `world` from now on, if anyone follows the motion feed. The
 * world must not have moved since the last state that was published. */
void driver_track_motion(Driver *driver, World *world);
/* Answers the long command, if there is one. `error` is NULL if it succeeded. */
void driver_end_long_command(Driver *driver, const Error *error);
