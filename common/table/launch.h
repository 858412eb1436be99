/* Planning `shoot` and `place`, for change.c. */
#pragma once

#include "table/change.h"

bool launch_plan(const Table *table, const Command *command, Change *change, Error *error);
