#include "lib/session.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "lib/connection.h"
#include "lib/edge_clock.h"
#include "lib/follower.h"
#include "lib/tuner.h"

enum {
    BACKLOG = 8,
    LONGEST_WAIT_MS = 2000, /* Of a frame in the queue. */
    SILENCE_MS = 4500,      /* Two heartbeats, and time to say so within 5 s. */
};

struct Session {
    Connection *connection;
    pthread_t thread;
    bool started;
    void (*wake)(void);
    Address address;
    Tuner tuner;
    EdgeClock *edge_clock; /* While the link is to an edge. */
    atomic_bool on_edge;

    pthread_mutex_t lock; /* For all below. */
    Follower follower;
    Message *first;
    size_t waiting;
};

/* Whether `message` leaves nothing worth knowing in the one just before it. */
static bool supersedes(const Message *message, const Message *before) {
    return message->type == before->type && message->type != MESSAGE_FRAME;
}

static void post(Session *session, Message *message) {
    message->arrived_ns = clock_now_ns();
    pthread_mutex_lock(&session->lock);
    bool was_empty = !session->first;
    Message **end = &session->first;
    while (*end && (*end)->next) end = &(*end)->next;
    if (*end && session->waiting >= BACKLOG && supersedes(message, *end)) {
        message_destroy(*end);
    } else {
        if (*end) end = &(*end)->next;
        session->waiting++;
    }
    *end = message;
    pthread_mutex_unlock(&session->lock);
    if (was_empty) session->wake();
}

static double to_ms(uint64_t ns) { return (double)ns / NS_PER_MS; }

/* If nobody is taking frames, throws them all away and says so. Of scenes it leaves the last. */
static bool drop_unwanted(Session *session, uint64_t now_ns) {
    const Message *oldest = session->first, *scene = NULL;
    while (oldest && oldest->type != MESSAGE_FRAME) oldest = oldest->next;
    if (!oldest || to_ms(now_ns - oldest->arrived_ns) < LONGEST_WAIT_MS) return false;
    for (const Message *message = session->first; message; message = message->next) {
        if (message->type == MESSAGE_SCENE) scene = message;
    }
    for (Message **slot = &session->first, *message; (message = *slot);) {
        if (message->type != MESSAGE_FRAME &&
            (message->type != MESSAGE_SCENE || message == scene)) {
            slot = &message->next;
            continue;
        }
        *slot = message->next;
        session->waiting--;
        message_destroy(message);
    }
    return true;
}

static void on_edge_trip(void *user, double sent_ms, double edge_ms, double received_ms) {
    Session *session = user;
    pthread_mutex_lock(&session->lock);
    server_clock_add(&session->follower.clock, sent_ms, edge_ms, received_ms);
    pthread_mutex_unlock(&session->lock);
}

static bool tune(Session *session, const char *text) {
    bool admitted = tuner_admit(&session->tuner, text);
    session->on_edge = session->tuner.published;
    if (session->on_edge && !session->edge_clock)
        session->edge_clock = edge_clock_start(&session->address, on_edge_trip, session);
    return admitted;
}

static void on_message(void *user, const char *text, size_t size) {
    Session *session = user;
    Message *message = size > 0 && tune(session, text) ? message_decode(text, size) : NULL;
    if (!message) return;
    pthread_mutex_lock(&session->lock);
    uint64_t now_ns = clock_now_ns();
    bool missed = message->type == MESSAGE_FRAME && drop_unwanted(session, now_ns);
    Verdict verdict =
        session->on_edge
            ? follower_hear_published(&session->follower, message, missed, to_ms(now_ns))
            : follower_hear(&session->follower, message, missed, to_ms(now_ns));
    pthread_mutex_unlock(&session->lock);
    if (session->on_edge && !verdict.keep) tuner_lose(&session->tuner);

    Error ignored; /* A lost link is reported by other means. */
    if (*verdict.command) session_send(session, verdict.command, &ignored);
    if (verdict.keep)
        post(session, message);
    else
        message_destroy(message);
}

static void on_lost(void *user, const char *reason) {
    Session *session = user;
    session->tuner = (Tuner){0};
    edge_clock_stop(session->edge_clock);
    session->edge_clock = NULL;
    post(session, message_lost(reason));
}

static void *run(void *connection) {
    connection_run(connection);
    return NULL;
}

static bool start(Session *session, const Address *address, Error *error) {
    ConnectionDef def = connection_default_def();
    def.address = *address;
    def.silence_ms = SILENCE_MS;
    def.on_message = on_message;
    def.on_lost = on_lost;
    def.user = session;
    session->connection = connection_create(&def, error);
    if (!session->connection) return false;
    int fault = pthread_create(&session->thread, NULL, run, session->connection);
    session->started = fault == 0;
    return session->started ||
           error_set(error, ERROR_UNAVAILABLE, "cannot start a thread: %s", strerror(fault));
}

Session *session_create(const Address *address, void (*wake)(void), Error *error) {
    Session *session = NEW(Session);
    session->wake = wake;
    session->address = *address;
    pthread_mutex_init(&session->lock, NULL);
    if (start(session, address, error)) return session;
    session_destroy(session);
    return NULL;
}

void session_destroy(Session *session) {
    if (!session) return;
    if (session->started) {
        connection_stop(session->connection);
        pthread_join(session->thread, NULL);
    }
    connection_destroy(session->connection);
    edge_clock_stop(session->edge_clock);
    for (Message *message; (message = session_take(session));) message_destroy(message);
    pthread_mutex_destroy(&session->lock);
    free(session);
}

Message *session_take(Session *session) {
    pthread_mutex_lock(&session->lock);
    Message *message = session->first;
    if (message) {
        session->first = message->next;
        session->waiting--;
    }
    pthread_mutex_unlock(&session->lock);
    return message;
}

bool session_send(Session *session, const char *text, Error *error) {
    if (session->on_edge)
        return error_set(error, ERROR_FORBIDDEN, "an edge takes no commands without a token");
    return connection_send(session->connection, text, error);
}

double session_now_ms(Session *session) {
    pthread_mutex_lock(&session->lock);
    double now_ms = server_clock_read(&session->follower.clock, to_ms(clock_now_ns()));
    pthread_mutex_unlock(&session->lock);
    return isnan(now_ms) ? INFINITY : now_ms;
}
