#include "server/table/ticker.h"

#include <math.h>

#include "base/clock.h"

static void log_pace(Pacer *pacer, Pace pace) {
    if (pace.late && !pacer->said_late) {
        log_event(pacer->log, LOG_WARNING, "late",
                  "table %s is running late: %.1f of %g ticks a second", pacer->name, pace.hz,
                  pace.tick_hz);
    } else if (!pace.late) {
        log_event(pacer->log, LOG_INFO, "on_time", "table %s is no longer late", pacer->name);
    }
    pacer->said_late = pace.late;
}

bool pacer_update(Pacer *pacer, double tick_hz, uint64_t now_ns, Pace *pace) {
    Ticker *ticker = &pacer->ticker;
    if (ticker->tick_hz != tick_hz) {
        meter_expect(pacer->meter, tick_hz, now_ns);
        if (tick_hz > 0) ticker_start(ticker, tick_hz, now_ns);
    }
    bool news = tick_hz > 0 ? ticker_report(ticker, now_ns, pace) : ticker_stop(ticker, pace);
    if (news) log_pace(pacer, *pace);
    return news;
}

uint64_t pacer_take(Pacer *pacer, uint64_t now_ns) {
    uint64_t due_ns = ticker_due_ns(&pacer->ticker);
    histogram_observe(&pacer->meter->timings.lateness, now_ns > due_ns ? now_ns - due_ns : 0);
    return ticker_take(&pacer->ticker, now_ns);
}

/* Tables of one rate tick together, so that one waking serves them all. At a slow rate that saves
 * little, and an early first tick would be noticed. */
static uint64_t common_start(double tick_hz, uint64_t now_ns) {
    double period_ns = NS_PER_S / tick_hz;
    return tick_hz < 10 ? now_ns
                        : (uint64_t)(floor((double)now_ns * tick_hz / NS_PER_S) * period_ns + 0.5);
}

void ticker_start(Ticker *ticker, double tick_hz, uint64_t now_ns) {
    *ticker = (Ticker){.tick_hz = tick_hz,
                       .start_ns = common_start(tick_hz, now_ns),
                       .window_ns = now_ns,
                       .late = ticker->late};
}

uint64_t ticker_due_ns(const Ticker *ticker) {
    return ticker->start_ns + (uint64_t)((double)(ticker->taken + 1) * NS_PER_S / ticker->tick_hz);
}

static bool is_overdue(const Ticker *ticker, uint64_t now_ns) {
    return now_ns > ticker_due_ns(ticker) + TICKER_SLACK_NS;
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

bool ticker_report(Ticker *ticker, uint64_t now_ns, Pace *pace) {
    uint64_t elapsed_ns = now_ns - ticker->window_ns;
    if (elapsed_ns < NS_PER_S) return false;
    bool was_late = ticker->late;
    ticker->late = ticker->slipped || is_overdue(ticker, now_ns);
    *pace = (Pace){ticker->late, (double)ticker->window_ticks * NS_PER_S / (double)elapsed_ns,
                   ticker->tick_hz};
    ticker->window_ns = now_ns;
    ticker->window_ticks = 0;
    ticker->slipped = false;
    return ticker->late || was_late;
}

bool ticker_stop(Ticker *ticker, Pace *pace) {
    bool was_late = ticker->late;
    *pace = (Pace){.tick_hz = ticker->tick_hz};
    *ticker = (Ticker){0};
    return was_late;
}
