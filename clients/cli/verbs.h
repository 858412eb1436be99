#pragma once

#include "command_line.h"
#include "table/command.h"

bool verb_status(CommandLine *args, Error *error);
bool verb_snapshot(CommandLine *args, Error *error);
bool verb_scenes(CommandLine *args, Error *error);
bool verb_tables(CommandLine *args, Error *error);
bool verb_watch(CommandLine *args, Error *error);

bool verb_command(CommandLine *args, Error *error);
bool verb_create(CommandLine *args, Error *error);
bool verb_remove(CommandLine *args, Error *error);
bool verb_is_shot(CommandKind kind);

bool verb_record(CommandLine *args, Error *error);
bool verb_verify(CommandLine *args, Error *error);

bool verb_export(CommandLine *args, Error *error);
