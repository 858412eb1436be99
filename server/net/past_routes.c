#include "server/net/past_routes.h"

#include <inttypes.h>

#include "server/net/past_search.h"

/* GET /api/history/commands gives at most this many, which are the latest of the range. */
enum { MAX_COMMANDS = 500 };

typedef struct {
    PastSearch search;
    ReadKind kind;
    Buffer text;
} PastRead;

static void encode_moment(PastSearch *search) {
    PastRead *read = CONTAINER_OF(search, PastRead, search);
    State *state = replay_state(&search->seeker.cursor.replay);
    if (search->seeker.history.spans) state->status.recorded_seq = state->status.seq;
    WireStyle style = {.exact = true,
                       .without_balls = search->request.connection->query.without_balls};
    read->text = message_begin();
    switch (read->kind) {
    case READ_STATE: wire_state(&read->text, state, style); break;
    case READ_SCENE: wire_scene(&read->text, state, style); break;
    case READ_SNAPSHOT: wire_snapshot(&read->text, state); break;
    }
    state_release(state);
}

static void answer_moment(PastSearch *search) {
    PastRead *read = CONTAINER_OF(search, PastRead, search);
    if (search->request.error.code == ERROR_NONE)
        http_respond_json(search->request.connection, 200, &read->text);
    claim_set(&search->memory, 0);
    slow_request_end(&search->request);
}

bool past_get_moment(Connection *connection, ReadKind kind, Error *error) {
    const Query *query = &connection->query;
    if (query->seq && query->has_at) return error_invalid(error, "at", "give seq or at, not both");
    PastRead *read = NEW(PastRead);
    read->kind = kind;
    read->search.moment = (PastMoment){query->seq, (int64_t)query->at_ms};
    read->search.arrive = encode_moment;
    read->search.done = answer_moment;
    slow_request_begin(&read->search.request, connection);
    past_search_start(&read->search, connection->channel);
    return true;
}

/* A request that is answered from the journal's rows, with no state computed. */
typedef struct {
    SlowRequest request;
    History history;
    Buffer text;
} HistoryRead;

static HistoryRead *history_read_of(AsyncWork *async) {
    return CONTAINER_OF(async, HistoryRead, request.async);
}

static void answer_history_read(AsyncWork *async) {
    HistoryRead *read = history_read_of(async);
    if (read->request.error.code == ERROR_NONE)
        http_respond_json(read->request.connection, 200, &read->text);
    buffer_free(&read->text);
    slow_request_end(&read->request);
}

static void start_history_read(Connection *connection, void (*work)(AsyncWork *)) {
    HistoryRead *read = NEW(HistoryRead);
    read->history = channel_history(connection->channel);
    read->text = message_begin();
    slow_request_begin(&read->request, connection);
    slow_request_run(&read->request, connection->server->services->background, work,
                     answer_history_read);
}

static void write_range(AsyncWork *async) {
    HistoryRead *read = history_read_of(async);
    const TableRecord *record = &read->request.connection->channel->record;
    HistoryRange range;
    if (!history_read_range(&read->history, &range, &read->request.error)) return;
    wire_history(&read->text, record->name, record->history, range.first, range.last,
                 range.first_at_ms, range.last_at_ms, read->history.spans != NULL);
}

bool past_get_history(Connection *connection, Error *error) {
    (void)error;
    start_history_read(connection, write_range);
    return true;
}

static void write_commands(AsyncWork *async) {
    HistoryRead *read = history_read_of(async);
    const History *history = &read->history;
    const Query *query = &read->request.connection->query;
    uint64_t to = query->has_to && query->to < history->last ? query->to : history->last;
    List entries = {0};
    if (journal_read_commands(history->journal, history->id, query->from, to, MAX_COMMANDS + 1,
                              &entries, &read->request.error)) {
        bool truncated = entries.count > MAX_COMMANDS;
        const Link *first = truncated ? entries.first->next : entries.first;
        buffer_add_text(&read->text, "{\"commands\":[");
        for (const Link *link = first; link; link = link->next) {
            const Entry *entry = CONTAINER_OF(link, Entry, link);
            buffer_add_count(&read->text, link == first ? "{\"seq\":" : ",{\"seq\":", entry->seq);
            buffer_add_count(&read->text, ",\"at\":", (uint64_t)entry->at_ms);
            buffer_printf(&read->text, ",\"command\":%s}", entry->body.data);
        }
        buffer_add_bool(&read->text, "],\"truncated\":", truncated);
        buffer_add_text(&read->text, "}\n");
    }
    entries_clear(&entries);
}

bool past_get_commands(Connection *connection, Error *error) {
    const Query *query = &connection->query;
    if (query->has_to && query->to < query->from) {
        return error_invalid(error, "to", "to is %" PRIu64 ", which is before from, %" PRIu64,
                             query->to, query->from);
    }
    if (!feed_check_history(connection->channel, query, error)) return false;
    start_history_read(connection, write_commands);
    return true;
}
