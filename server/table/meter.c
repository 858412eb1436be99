#include "server/table/meter.h"

#include "base/clock.h"

/* A table has stalled only if it has ended no tick for this long. */
#define STALL_NS (10 * NS_PER_S)
/* It must also have missed this many ticks, so that a slow rate is not taken for a stall. */
enum { STALL_PERIODS = 10 };

const uint64_t HISTOGRAM_BOUNDS_NS[HISTOGRAM_BOUNDS] = {
    10000,    100000,   250000,    500000,    1000000,    2500000,    5000000,
    10000000, 25000000, 100000000, 250000000, 1000000000, 10000000000};

static void add(_Atomic uint64_t *count, uint64_t more) {
    uint64_t sum = atomic_load_explicit(count, memory_order_relaxed) + more;
    atomic_store_explicit(count, sum, memory_order_relaxed);
}

void histogram_observe(Histogram *histogram, uint64_t duration_ns) {
    int i = 0;
    while (i < HISTOGRAM_BOUNDS && duration_ns > HISTOGRAM_BOUNDS_NS[i]) i++;
    add(&histogram->buckets[i], 1);
    add(&histogram->sum_ns, duration_ns);
}

static void histogram_add(Histogram *total, const Histogram *part) {
    for (int i = 0; i <= HISTOGRAM_BOUNDS; i++) add(&total->buckets[i], part->buckets[i]);
    add(&total->sum_ns, part->sum_ns);
}

void timings_add(Timings *total, const Timings *part) {
    histogram_add(&total->duration, &part->duration);
    histogram_add(&total->lateness, &part->lateness);
}

void meter_count_hits(Meter *meter, WorldStats stats) {
    add(&meter->collisions, stats.collisions - meter->counted.collisions);
    add(&meter->wall_hits, stats.wall_hits - meter->counted.wall_hits);
    add(&meter->safeguards, stats.safeguards - meter->counted.safeguards);
    meter->counted = stats;
}

void meter_end_tick(Meter *meter, uint64_t began_ns, uint64_t now_ns) {
    histogram_observe(&meter->timings.duration, now_ns - began_ns);
    add(&meter->ticks, 1);
    atomic_store_explicit(&meter->progress_ns, now_ns, memory_order_relaxed);
}

/* The period is written last and read first, so a reader never pairs a new period with an old
 * time. */
void meter_expect(Meter *meter, double tick_hz, uint64_t now_ns) {
    meter->progress_ns = now_ns;
    meter->period_ns = tick_hz > 0 ? (uint64_t)(NS_PER_S / tick_hz) : 0;
}

uint64_t meter_stalled_ns(const Meter *meter, uint64_t now_ns) {
    uint64_t period_ns = meter->period_ns;
    uint64_t progress_ns = meter->progress_ns;
    if (period_ns == 0 || now_ns < progress_ns) return 0;
    uint64_t idle_ns = now_ns - progress_ns;
    return idle_ns > STALL_NS && idle_ns > STALL_PERIODS * period_ns ? idle_ns : 0;
}
