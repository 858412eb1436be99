#include "server/supervisor.h"

#include <systemd/sd-daemon.h>

enum { CHECKS_PER_TIMEOUT = 8, NS_PER_US = 1000 };

static void answer(Callback *callback) {
    CONTAINER_OF(callback, Supervisor, probe)->answered = true;
}

/* A table that is only slow is not stuck, since a restart would not help it: however long its tick,
 * it returns to the pool every few milliseconds. Nor is one that waits for room on a full disk. */
static const char *find_fault(const Supervisor *supervisor) {
    if (!supervisor->answered) return "the network's thread does not answer";
    if (workers_longest_run_ns(supervisor->services->workers) > supervisor->timeout_ns / 2)
        return "a worker is stuck, perhaps waiting for the disk";
    return NULL;
}

static void check(uv_timer_t *timer) {
    Supervisor *supervisor = CONTAINER_OF(timer, Supervisor, timer);
    const char *fault = find_fault(supervisor);
    if (fault) {
        log_event(supervisor->services->log, LOG_ERROR, "watchdog", "not feeding the watchdog: %s",
                  fault);
    } else {
        sd_notify(0, "WATCHDOG=1");
    }
    if (atomic_exchange(&supervisor->answered, false))
        mailbox_post(supervisor->services->mailbox, &supervisor->probe);
}

void supervisor_start(Supervisor *supervisor, const Services *services, uv_loop_t *loop) {
    *supervisor = (Supervisor){.services = services, .probe = {.run = answer}};
    sd_notify(0, "READY=1");
    uint64_t timeout_us = 0;
    if (sd_watchdog_enabled(0, &timeout_us) <= 0) return;
    supervisor->timeout_ns = timeout_us * NS_PER_US;
    uint64_t period_ms = supervisor->timeout_ns / CHECKS_PER_TIMEOUT / NS_PER_MS + 1;
    mailbox_post(services->mailbox, &supervisor->probe);
    uv_timer_init(loop, &supervisor->timer);
    uv_timer_start(&supervisor->timer, check, period_ms, period_ms);
}

void supervisor_stop(Supervisor *supervisor) {
    if (supervisor->timeout_ns) uv_timer_stop(&supervisor->timer);
    sd_notify(0, "STOPPING=1");
}
