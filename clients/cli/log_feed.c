#include "log_feed.h"

#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "lib/http.h"

enum { PAUSE_MS = 250 };

static FeedStatus lose(const LogFeed *feed, const char *reason, Error *error) {
    error_set(error, ERROR_UNAVAILABLE, "%s: %s", feed->address->authority, reason);
    return FEED_LOST;
}

static FeedStatus take(const LogFeed *feed, const RecordedLine *line, Error *error) {
    LineHead head;
    if (!line_head(line->text, line->size, &head, error))
        return lose(feed, "the answer is not a Carom server's", error);
    if (line_is(&head, "heartbeat")) return FEED_GOES_ON;
    if (!line_is(&head, "reply")) return feed->on_line(feed->user, line, &head, error);
    cJSON *reply = json_parse(line->text, line->size, error);
    lose(feed, json_get_string(json_get(reply, "error"), "message", "the feed failed"), error);
    cJSON_Delete(reply);
    return FEED_LOST;
}

static FeedStatus explain_end(const LogFeed *feed, const HttpCall *call, Error *error) {
    if (http_is_accepted(call)) return lose(feed, "the feed ended", error);
    cJSON_Delete(http_result(call, error));
    error->code = ERROR_UNAVAILABLE;
    for (ErrorCode code = ERROR_INVALID; code <= ERROR_CONFLICT; code++) {
        if (error_http_status(code) == http_status(call)) error->code = code;
    }
    return FEED_LOST;
}

static FeedStatus follow(const LogFeed *feed, Http *http, HttpCall *call, Error *error) {
    uint64_t heard_ns = clock_now_ns(), count = 0;
    while (!http_is_done(call)) {
        if (http_wait(http, PAUSE_MS, feed->descriptor, POLLIN)) return FEED_STOPPED;
        bool heard = http_has_grown(call);
        if (!heard && clock_now_ns() - heard_ns > HTTP_SILENCE_SECONDS * NS_PER_S)
            return lose(feed, "the server has gone silent", error);
        for (const char *text; (text = http_next_line(call));) {
            FeedStatus status = take(feed, &(RecordedLine){text, strlen(text), ++count}, error);
            if (status != FEED_GOES_ON) return status;
        }
        if (!feed->on_pause(feed->user, error)) return FEED_FAILED;
        /* After writing: a slow disk or reader is not a silent server. */
        if (heard) heard_ns = clock_now_ns();
    }
    return explain_end(feed, call, error);
}

FeedStatus log_feed_follow(const LogFeed *feed, Error *error) {
    Buffer query = {0};
    buffer_printf(&query, "feed=log&%s", feed->query);
    Http *http = http_create(feed->address);
    FeedStatus status =
        follow(feed, http, http_begin(http, "GET", "api/feed", query.data, NULL), error);
    http_destroy(http);
    buffer_free(&query);
    return status;
}
