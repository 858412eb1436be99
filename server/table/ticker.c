#include "server/table/ticker.h"

#include <assert.h>
#include <math.h>

#include "base/clock.h"

/* A tick that is later than this is not made up for. The schedule starts afresh from it. */
#define SLACK_NS (50 * NS_PER_MS)

/* Tables of one rate tick together, so that one wake-up of a worker serves them all. At a slow
 * rate that saves little, and an early first tick would be noticed. */
static uint64_t common_start(double tick_hz, uint64_t now_ns) {
    double period_ns = NS_PER_S / tick_hz;
    return tick_hz < 10 ? now_ns
                        : (uint64_t)(floor((double)now_ns * tick_hz / NS_PER_S) * period_ns + 0.5);
}

static void start(Ticker *ticker, double tick_hz, uint64_t now_ns) {
    *ticker = (Ticker){.tick_hz = tick_hz,
                       .start_ns = common_start(tick_hz, now_ns),
                       .window_ns = now_ns,
                       .late = ticker->late};
}

uint64_t ticker_due_ns(const Ticker *ticker) {
    assert(ticker->tick_hz > 0);
    return ticker->start_ns + (uint64_t)((double)(ticker->taken + 1) * NS_PER_S / ticker->tick_hz);
}

static bool is_overdue(const Ticker *ticker, uint64_t now_ns) {
    return now_ns > ticker_due_ns(ticker) + SLACK_NS;
}

uint64_t ticker_take(Ticker *ticker, uint64_t now_ns) {
    uint64_t due_ns = ticker_due_ns(ticker);
    ticker->window_ticks++;
    if (!is_overdue(ticker, now_ns)) {
        ticker->taken++;
        return due_ns;
    }
    ticker->slipped = true;
    ticker->start_ns = now_ns;
    ticker->taken = 0;
    return now_ns;
}

static bool measure_pace(Ticker *ticker, uint64_t now_ns, Pace *pace) {
    uint64_t elapsed_ns = now_ns - ticker->window_ns;
    if (elapsed_ns < NS_PER_S) return false;
    bool was_late = ticker->late;
    ticker->late = ticker->slipped || is_overdue(ticker, now_ns);
    *pace = (Pace){.late = ticker->late,
                   .hz = (double)ticker->window_ticks * NS_PER_S / (double)elapsed_ns,
                   .tick_hz = ticker->tick_hz};
    ticker->window_ns = now_ns;
    ticker->window_ticks = 0;
    ticker->slipped = false;
    return ticker->late || was_late;
}

static bool stop(Ticker *ticker, Pace *pace) {
    bool was_late = ticker->late;
    *pace = (Pace){.tick_hz = ticker->tick_hz};
    *ticker = (Ticker){0};
    return was_late;
}

bool ticker_update(Ticker *ticker, double tick_hz, uint64_t now_ns, Pace *pace) {
    if (tick_hz == 0) return stop(ticker, pace);
    if (tick_hz != ticker->tick_hz) start(ticker, tick_hz, now_ns);
    return measure_pace(ticker, now_ns, pace);
}
