#include "server/table/pacer.h"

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
