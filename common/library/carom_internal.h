/* What `carom run` needs besides carom.h, in order to open scenes and print states exactly as the
 * server does. This header is not installed. */
#pragma once

#include "library/carom.h"
#include "table/table.h"

CaromWorld *library_create(const Scene *scene, uint32_t max_balls, Error *error);
/* The result is borrowed from the world. */
const Table *library_table(const CaromWorld *world);
