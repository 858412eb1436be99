/* Telling whoever started the server where it is. */
#pragma once

#include <stdatomic.h>

#include "server/net/listener.h"
#include "server/runtime/access.h"
#include "server/runtime/services.h"

/* Prints the "listening on" line. Links that hold a token go only to a terminal, never to a log. */
void notify_listening(const Services *services, const Access *access, const Listener *listener);

/* Reporting to a service manager, such as systemd, from the main thread. Without NOTIFY_SOCKET in
 * the environment it does nothing. */
typedef struct {
    const Services *services;
    uint64_t timeout_ns; /* The watchdog's. */
    uv_timer_t timer;
    Callback probe;
    atomic_bool answered; /* The network's thread has opened the probe. */
} Watchdog;

/* Says that the server is ready. If there is a watchdog, a timer on `loop` then feeds it, but only
 * while the network's thread answers and no worker is stuck. `supervisor` must outlast that thread,
 * and the caller closes the loop's handles. */
void notify_ready(Watchdog *watchdog, const Services *services, uv_loop_t *loop);
void notify_stopping(Watchdog *watchdog);
