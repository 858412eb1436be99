#include "server/table/inbox.h"

void inbox_init(Inbox *inbox, const Services *services, Job *job) {
    *inbox = (Inbox){.services = services, .job = job};
    uv_mutex_init(&inbox->lock);
}

void inbox_destroy(Inbox *inbox) { uv_mutex_destroy(&inbox->lock); }

static void unlock_and_wake(Inbox *inbox) {
    uv_mutex_unlock(&inbox->lock);
    workers_wake(inbox->services->workers, inbox->job);
}

void inbox_submit(Inbox *inbox, Request *request) {
    uv_mutex_lock(&inbox->lock);
    list_append(&inbox->requests, &request->link);
    unlock_and_wake(inbox);
}

void inbox_stop(Inbox *inbox) {
    uv_mutex_lock(&inbox->lock);
    inbox->stopping = true;
    unlock_and_wake(inbox);
}

bool inbox_collect(Inbox *inbox, List *queue) {
    uv_mutex_lock(&inbox->lock);
    bool stopping = inbox->stopping;
    for (Link *link; (link = list_take(&inbox->requests));) list_append(queue, link);
    uv_mutex_unlock(&inbox->lock);
    return !stopping;
}
