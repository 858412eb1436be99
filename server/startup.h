/* Loads the tables that the server starts with: a recording, the tables in the journal, or the
 * configured scene. `caromd --check` tries the same steps without serving. */
#pragma once

#include "server/feed/tables.h"
#include "server/runtime/config.h"
#include "server/runtime/log.h"
#include "server/table/loaded_recording.h"

typedef struct {
    TableRecord *records;
    Table **tables;
    size_t count;
    /* With --replay, this replaces the tables. It must outlive the workers. */
    LoadedRecording *recording;
    Source *replay; /* It plays `recording`. */
} Startup;

/* If it refuses the journal, it has not written to it. Call startup_clear() whatever the result. */
bool startup_load(Startup *startup, Journal *journal, const Config *config, Log *log, Error *error);
/* Passes the ownership of the tables to `tables`, which starts them. */
void startup_launch(Startup *startup, Tables *tables);
void startup_clear(Startup *startup);

/* Fails with the error that start-up would give. It takes no port and no lock, and writes no file,
 * so it is safe beside a running server. For that reason it reads only the header of a journal. */
bool startup_check(const Config *config, Log *log, Error *error);
