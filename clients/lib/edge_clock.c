#include "lib/edge_clock.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "lib/http.h"
#include "lib/server_clock.h"

/* The first trip of a burst also makes the connection, so one alone would mislead. */
enum { LATER_TRIPS = 3, REST_MS = 30000, RETRY_MS = 2000, PATIENCE_MS = 5000 };

struct EdgeClock {
    Address address;
    EdgeTrip *on_trip;
    void *user;
    pthread_t thread;
    int stop; /* Becomes readable. */
};

static double now_ms(void) { return (double)clock_now_ns() / NS_PER_MS; }

static bool make_trip(EdgeClock *clock, Http *http) {
    HttpCall *call = http_begin(http, "GET", "api/time", NULL, NULL);
    double sent_ms = now_ms();
    while (!http_is_done(call)) {
        if (http_wait(http, 1000, clock->stop, POLLIN) || now_ms() > sent_ms + PATIENCE_MS)
            return false;
    }
    double received_ms = now_ms();
    Error ignored; /* A lost link is reported by other means. */
    cJSON *reply = http_result(call, &ignored);
    double edge_ms = json_get_number(reply, "now", NAN);
    cJSON_Delete(reply);
    if (isfinite(edge_ms)) clock->on_trip(clock->user, sent_ms, edge_ms, received_ms);
    return isfinite(edge_ms);
}

static void *run(void *argument) {
    EdgeClock *clock = argument;
    int trips = SERVER_CLOCK_TRIPS;
    bool answered;
    do {
        Http *http = http_create(&clock->address);
        answered = true;
        for (int i = 0; answered && i < trips; i++) answered = make_trip(clock, http);
        http_destroy(http);
        if (answered) trips = LATER_TRIPS;
    } while (poll(&(struct pollfd){.fd = clock->stop, .events = POLLIN}, 1,
                  answered ? REST_MS : RETRY_MS) <= 0);
    return NULL;
}

EdgeClock *edge_clock_start(const Address *address, EdgeTrip *on_trip, void *user) {
    EdgeClock *clock = NEW(EdgeClock);
    *clock = (EdgeClock){
        .address = *address, .on_trip = on_trip, .user = user, .stop = eventfd(0, EFD_CLOEXEC)};
    if (clock->stop >= 0 && pthread_create(&clock->thread, NULL, run, clock) == 0) return clock;
    if (clock->stop >= 0) close(clock->stop);
    free(clock);
    return NULL;
}

void edge_clock_stop(EdgeClock *clock) {
    if (!clock) return;
    eventfd_write(clock->stop, 1);
    pthread_join(clock->thread, NULL);
    close(clock->stop);
    free(clock);
}
