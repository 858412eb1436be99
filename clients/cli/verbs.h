/* The functions behind the verbs of `carom`. The table of verbs in main.c calls each one after it
 * has checked that the flags and the number of words suit the verb. */
#pragma once

#include "command_line.h"
#include "table/command.h"

/* These verbs read from a server, and are in queries.c. */
bool verb_status(CommandLine *args, Error *error);
bool verb_snapshot(CommandLine *args, Error *error);
bool verb_scenes(CommandLine *args, Error *error);
bool verb_tables(CommandLine *args, Error *error);

/* This verb is in watch.c. */
bool verb_watch(CommandLine *args, Error *error);

/* These verbs change a table, and are in commands.c. verb_command() serves every verb that is named
 * after a table's command, such as `pause` and `shoot`. */
bool verb_command(CommandLine *args, Error *error);
bool verb_create(CommandLine *args, Error *error);
bool verb_remove(CommandLine *args, Error *error);
/* Returns whether the command's verb takes the words BALL [VX] [VY] [KEY=VALUE...]. */
bool verb_is_shot(CommandKind kind);

/* These verbs make and check recordings, and are in record.c and verify.c. */
bool verb_record(CommandLine *args, Error *error);
bool verb_verify(CommandLine *args, Error *error);

/* These verbs are in export.c and run.c. */
bool verb_export(CommandLine *args, Error *error);
bool verb_run(CommandLine *args, Error *error);
