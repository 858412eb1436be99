/* Makes the table "main" from the settings --scene, --set and --paused. */
#pragma once

#include "server/runtime/services.h"

#define MAIN_TABLE "main"

/* Grows `claim` to the table's footprint. Returns NULL on failure. It uses no journal. */
Table *main_table_create(const Config *config, Log *log, Claim *claim, Error *error);
