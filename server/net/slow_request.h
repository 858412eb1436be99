/* An HTTP request whose work runs on a worker, because it may have to wait for the disk. The worker
 * reads only those parts of the connection that no longer change. */
#pragma once

#include "server/net/http.h"

/* It must begin a zeroed allocation. */
typedef struct {
    AsyncWork async;
    Connection *connection;
    Error error;
} SlowRequest;

/* Takes `request`. The last step of the request calls slow_request_end(). */
static inline void slow_request_begin(SlowRequest *request, Connection *connection) {
    request->connection = connection;
    connection_begin_request(connection);
}

/* Has one of `workers` call `work`, and then the network thread call `done`. */
static inline void slow_request_run(SlowRequest *request, Workers *workers,
                                    void (*work)(AsyncWork *), void (*done)(AsyncWork *)) {
    const Connection *connection = request->connection;
    /* Watchers leave a worker free for controllers. */
    request->async =
        (AsyncWork){.work = work, .done = done, .serial = connection->role < ROLE_CONTROL};
    async_work_start(connection->server->services->mailbox, workers, &request->async);
}

/* Sends the refusal if the request has failed, and frees it. */
static inline void slow_request_end(SlowRequest *request) {
    if (request->error.code != ERROR_NONE) http_refuse(request->connection, &request->error);
    connection_end_request(request->connection);
    free(request);
}
