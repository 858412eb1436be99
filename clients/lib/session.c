#include "lib/session.h"

#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "lib/connection.h"

enum { BACKLOG = 8 };

struct Session {
    Connection *connection;
    pthread_t thread;
    bool started;
    void (*wake)(void);

    pthread_mutex_t lock; /* For the queue below. */
    Message *first;
    size_t waiting;
};

/* Whether `message` leaves nothing worth knowing in the one just before it. */
static bool supersedes(const Message *message, const Message *before) {
    return message->type == before->type && message->type != MESSAGE_SCENE;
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

static void on_message(void *session, const char *text, size_t size) {
    Message *message = message_decode(text, size);
    if (message) post(session, message);
}

static void on_lost(void *session, const char *reason) { post(session, message_lost(reason)); }

static void *run(void *connection) {
    connection_run(connection);
    return NULL;
}

static bool start(Session *session, const Address *address, Error *error) {
    ConnectionDef def = connection_default_def();
    def.address = *address;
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
    return connection_send(session->connection, text, error);
}
