/* The server's memory, shared out. What clients can make it hold is claimed before it is allocated,
 * so that it refuses work instead of running out. Any thread may claim. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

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
