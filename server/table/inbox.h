/* Where other threads leave requests for a table's job, and ask it to stop. */
#pragma once

#include <stdatomic.h>

#include "server/runtime/services.h"
#include "server/table/request.h"

typedef struct {
    const Services *services;
    Job *job;
    uv_mutex_t lock; /* For these two. */
    List requests;
    atomic_bool stopping; /* Long work may read it without the lock. */
} Inbox;

void inbox_init(Inbox *inbox, const Services *services, Job *job);
void inbox_destroy(Inbox *inbox);

/* Each of these wakes the job. */
void inbox_submit(Inbox *inbox, Request *request);
void inbox_stop(Inbox *inbox);

/* Moves what has come to the end of `queue`. False once the job has been asked to stop. */
bool inbox_collect(Inbox *inbox, List *queue);
