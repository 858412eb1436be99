#include "server/feed/flow_control.h"

#include "base/clock.h"

/* A reader that keeps up is pinged after this many messages. */
enum { MESSAGES_PER_PING = 32 };
/* A window that has grown beyond this is no longer a limit. */
enum { MAX_WINDOW = 1024 };
/* A pong is late once it has taken this much longer than twice the shortest round trip. */
#define GRACE_NS (250 * NS_PER_MS)
/* A feed that is held back still sends one message in this time, in place of a heartbeat. */
#define MAX_HOLD_NS (2 * NS_PER_S)

static bool is_pong_late(const FlowControl *flow, uint64_t now_ns) {
    return flow->ping_ns > 0 && now_ns - flow->ping_ns > 2 * flow->min_round_trip_ns + GRACE_NS;
}

static bool is_behind(const FlowControl *flow, uint64_t now_ns) {
    if (!flow->awaits_pong || flow->min_round_trip_ns == 0) return false;
    return is_pong_late(flow, now_ns) || (flow->window > 0 && flow->since_ping >= flow->window);
}

bool flow_control_holds(const FlowControl *flow, uint64_t now_ns) {
    return is_behind(flow, now_ns) && now_ns - flow->message_ns < MAX_HOLD_NS;
}

static uint64_t messages_per_ping(const FlowControl *flow) {
    return flow->window > 0 && flow->window < MESSAGES_PER_PING ? flow->window : MESSAGES_PER_PING;
}

static void begin_ping_if_due(FlowControl *flow) {
    if (flow->serial > 0 && flow->since_ping < messages_per_ping(flow)) return;
    flow->serial++;
    flow->awaits_pong = flow->ping_due = true;
    flow->ping_ns = flow->since_ping = 0;
}

void flow_control_sent(FlowControl *flow, uint64_t now_ns) {
    /* The ping is repeated, because a client may answer only the latest of those it has read. */
    if (is_behind(flow, now_ns) && !flow_control_holds(flow, now_ns)) flow->ping_due = true;
    flow->message_ns = now_ns;
    flow->since_ping++;
    if (!flow->awaits_pong) begin_ping_if_due(flow);
}

void flow_control_pinged(FlowControl *flow, uint64_t now_ns) {
    flow->ping_due = false;
    if (flow->ping_ns == 0) flow->ping_ns = now_ns;
}

void flow_control_pong(FlowControl *flow, uint32_t serial, uint64_t now_ns) {
    if (!flow->awaits_pong || serial != flow->serial || flow->ping_ns == 0) return;
    flow->awaits_pong = flow->ping_due = false;
    uint64_t round_trip_ns = now_ns - flow->ping_ns + 1;
    if (flow->min_round_trip_ns == 0 || round_trip_ns < flow->min_round_trip_ns)
        flow->min_round_trip_ns = round_trip_ns;
    if (is_pong_late(flow, now_ns)) {
        flow->window = (messages_per_ping(flow) + 1) / 2;
    } else {
        flow->window = flow->window < MAX_WINDOW ? 2 * flow->window : 0;
    }
    begin_ping_if_due(flow);
}
