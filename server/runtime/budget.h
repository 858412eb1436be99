/* The server's memory, shared out. What clients can make it hold is claimed before it is allocated,
 * so that it refuses work instead of running out. Any thread may claim. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"
#include "table/command.h"
#include "table/table.h"

typedef struct {
    const char *name;
    uint64_t limit;
    _Atomic uint64_t used;
} Share;

/* Apart, so that neither full tables nor stalled readers can keep a command out. */
typedef struct {
    Share tables;   /* Tables, their copies, and long messages on their way in. */
    Share readers;  /* Text that is kept only because someone has yet to read it. */
    Share commands; /* Short commands that wait at a table. */
} Budget;

/* A part of a share, which one thread has at a time. `(Claim){share}` is an empty one. */
typedef struct {
    Share *share;
    uint64_t bytes;
} Claim;

/* `bytes` is the setting: 0 stands for three quarters of what the machine allows. */
void budget_init(Budget *budget, uint64_t bytes);

/* Grows the claim to `bytes`, if it is smaller. Fails, naming `what` needs them, with ERROR_BUSY;
 * or with ERROR_TOO_LARGE if even an empty share would not do. */
bool claim_grow(Claim *claim, uint64_t bytes, const char *what, Error *error);
/* Sets it to `bytes`, whether or not they fit: to give memory back, or for what already exists. */
void claim_set(Claim *claim, uint64_t bytes);

static inline bool share_is_overdrawn(const Share *share) { return share->used > share->limit; }

/* How much memory this process may have. */
/* The least of the machine's memory, the cgroup's limit, and the process's own limits. */
uint64_t machine_memory(void);

/* The least limit of a process's cgroup and of those above it, or UINT64_MAX. `membership` is the
 * text of /proc/self/cgroup, and `root` is where cgroups are mounted. */
uint64_t machine_cgroup_memory(const char *membership, const char *root);

/* The memory that things come to at their worst, which is what they claim of the budget. */
/* A served table: its world, its states, their text in every style, its checkpoints, and a second
 * world, so that it can always be read, reset, previewed or given a smaller scene. */
uint64_t footprint_of_table(const Scene *scene);
/* A copy that is replayed from the journal, and one state's text. */
uint64_t footprint_of_copy(const Scene *scene);
/* A message while it is gathered and parsed. */
uint64_t footprint_of_message(uint64_t size);

/* Each grows `claim`, a Claim, to fit. They suit a Gate (journal/replay.h). */
bool footprint_claim_table(void *claim, const Scene *scene, Error *error);
bool footprint_claim_copy(void *claim, const Scene *scene, Error *error);
/* For a scene that is yet to be checked. One of over `max_balls` claims nothing, since it will be
 * refused for that. */
bool footprint_claim_new_table(Claim *claim, const Scene *scene, uint64_t max_balls, Error *error);
/* For the scene, if any, that `command` would bring to `table`. */
bool footprint_claim_command(Claim *claim, const Table *table, const Command *command,
                             Error *error);
