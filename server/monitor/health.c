#include "server/monitor/health.h"

#include <inttypes.h>

typedef enum { CAUSE_JOURNAL, CAUSE_HELD, CAUSE_STALLED, CAUSES } Cause;

static const struct {
    const char *name, *summary;
} CAUSE_TEXTS[CAUSES] = {
    {"journal", "the journal cannot be written"},
    {"held", "a table is waiting for the journal"},
    {"stalled", "a running table has stopped ticking"},
};

typedef struct {
    Buffer *out;
    bool detailed;
    unsigned causes; /* A bit for each that has been found. */
} Report;

/* Without details a cause is given once, or the number of tables would show. */
static void add_problem(Report *report, Cause cause, const char *table, const char *detail) {
    if (!report->detailed && (report->causes >> cause & 1)) return;
    Buffer *out = report->out;
    buffer_add_text(out, report->causes ? "," : "{\"ok\":false,\"problems\":[");
    buffer_add_string(out, "{\"cause\":", CAUSE_TEXTS[cause].name);
    if (report->detailed && table) buffer_add_string(out, ",\"table\":", table);
    buffer_add_string(
        out, ",\"message\":", report->detailed && detail ? detail : CAUSE_TEXTS[cause].summary);
    buffer_add_text(out, "}");
    report->causes |= 1U << cause;
}

static void examine(Report *report, const Channel *channel, uint64_t now_ns) {
    uint64_t stalled_ns = meter_stalled_ns(&channel->meter, now_ns);
    if (channel->meter.held) {
        add_problem(report, CAUSE_HELD, channel->record.name, NULL);
    } else if (stalled_ns) {
        char detail[64];
        snprintf(detail, sizeof detail, "no tick has ended for %" PRIu64 " s",
                 stalled_ns / NS_PER_S);
        add_problem(report, CAUSE_STALLED, channel->record.name, detail);
    }
}

bool health_write(Buffer *out, const Tables *tables, const CommitThreadHealth *journal,
                  uint64_t now_ns, bool detailed) {
    Report report = {.out = out, .detailed = detailed};
    if (journal->failing) add_problem(&report, CAUSE_JOURNAL, NULL, journal->error.message);
    for (size_t i = 0; i < tables->count; i++) examine(&report, tables->channels[i], now_ns);
    buffer_add_text(out, report.causes ? "]}\n" : "{\"ok\":true,\"problems\":[]}\n");
    return report.causes == 0;
}
