/* The memory that things come to at their worst, which is what they claim of the budget. */
#pragma once

#include "server/runtime/budget.h"
#include "table/command.h"
#include "table/table.h"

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
