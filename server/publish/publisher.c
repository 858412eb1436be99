#include "server/publish/publisher.h"

#include "base/text.h"
#include "server/publish/broadcast.h"
#include "server/publish/http_poster.h"

#define RETRY_NS (500 * NS_PER_MS)
/* A refusal lasts until someone changes a configuration. */
#define REFUSED_RETRY_NS (5 * NS_PER_S)
enum { NO_ANSWER = 0, DELIVERED = 200, NOT_THE_OWNER = 403, NOT_YET_TRIED = -1 };

struct Publisher {
    Tables *tables;
    HttpPoster *poster; /* NULL once it is stopping. */
    List outlets;
    Callback round;
};

/* One table's way to the hub. */
typedef struct {
    Link link;
    Publisher *publisher;
    Broadcast broadcast;
    Post post;
    bool away; /* The courier has the parcel. */
    uint64_t retry_ns;
    long outcome; /* The last that was logged. */
} Outlet;

static void send_next(void *owner) {
    Outlet *outlet = owner;
    HttpPoster *poster = outlet->publisher->poster;
    uint64_t now_ns = clock_now_ns();
    if (!poster || outlet->away || outlet->broadcast.channel->closed || now_ns < outlet->retry_ns)
        return;
    outlet->away = true; /* Already, since pulling a feed may wake its subscriber. */
    outlet->away = broadcast_next(&outlet->broadcast, now_ns, &outlet->post.body);
    if (outlet->away) http_poster_send(poster, &outlet->post);
}

static const char *explain(const Post *post) {
    switch (post->status) {
    case NO_ANSWER: return post->fault;
    case 401: return "the hub does not accept the token in --publish-token-file";
    case NOT_THE_OWNER: return "the hub takes a table of this name from another server";
    case 413: return "a message is too large for the hub";
    case 503: return "the hub has no Redis";
    default: return "the hub refused a message";
    }
}

static void log_outcome(const Outlet *outlet) {
    const Channel *channel = outlet->broadcast.channel;
    Log *log = channel->services->log;
    if (outlet->outcome == DELIVERED) {
        log_event(log, LOG_INFO, "published", "table %s is published", channel->record.name);
        return;
    }
    char status[40] = "";
    if (outlet->outcome != NO_ANSWER)
        snprintf(status, sizeof status, " (HTTP status %ld)", outlet->outcome);
    /* Every server has a `main`, and only one can own it. */
    log_event(log, outlet->outcome == NOT_THE_OWNER ? LOG_INFO : LOG_WARNING, "unpublished",
              "table %s is not published: %s%s", channel->record.name, explain(&outlet->post),
              status);
}

static void on_returned(Callback *callback) {
    Outlet *outlet = CONTAINER_OF(callback, Outlet, post.returned);
    long status = outlet->post.status, outcome = status / 100 == 2 ? DELIVERED : status;
    if (outcome != outlet->outcome) {
        outlet->outcome = outcome;
        log_outcome(outlet);
    }
    if (outcome == DELIVERED) {
        outlet->publisher->tables->services->usage->sent_bytes += outlet->post.body.size;
    } else {
        broadcast_interrupt(&outlet->broadcast);
        outlet->retry_ns = clock_now_ns() + (status / 100 == 4 ? REFUSED_RETRY_NS : RETRY_NS);
    }
    buffer_free(&outlet->post.body);
    outlet->away = false;
    send_next(outlet);
}

static void open_outlet(Publisher *publisher, Channel *channel) {
    Outlet *outlet = NEW(Outlet);
    *outlet = (Outlet){
        .publisher = publisher,
        .broadcast = {.channel = channel_retain(channel), .wake = send_next, .owner = outlet},
        .post = {.returned = {.run = on_returned}},
        .outcome = NOT_YET_TRIED,
    };
    const char *url = channel->services->config->publish;
    buffer_printf(&outlet->post.url, "%s%s%s?history=%s", url, text_ends_with(url, "/") ? "" : "/",
                  channel->record.name, channel->record.history);
    list_append(&publisher->outlets, &outlet->link);
}

static void close_outlet(Outlet *outlet) {
    list_remove(&outlet->publisher->outlets, &outlet->link);
    broadcast_interrupt(&outlet->broadcast);
    channel_release(outlet->broadcast.channel);
    buffer_free(&outlet->post.url);
    buffer_free(&outlet->post.body);
    free(outlet);
}

/* Outlets are in the order of the tables, to whose end new ones are added. */
static void make_round(Callback *callback) {
    Publisher *publisher = CONTAINER_OF(callback, Publisher, round);
    if (!publisher->poster) return;
    size_t served = 0;
    LIST_EACH(link, &publisher->outlets) {
        Outlet *outlet = CONTAINER_OF(link, Outlet, link);
        bool closed = outlet->broadcast.channel->closed;
        served += !closed;
        send_next(outlet);
        if (closed && !outlet->away) close_outlet(outlet);
    }
    for (size_t i = served; i < publisher->tables->count; i++)
        open_outlet(publisher, publisher->tables->channels[i]);
    http_poster_remind(publisher->poster, callback);
}

Publisher *publisher_start(Tables *tables, Error *error) {
    const Services *services = tables->services;
    Token token;
    if (!token_read_file(services->config->publish_token_file, &token, error)) return NULL;
    HttpPoster *poster = http_poster_start(services->mailbox, &token, error);
    if (!poster) return NULL;
    Publisher *publisher = NEW(Publisher);
    *publisher = (Publisher){.tables = tables, .poster = poster, .round = {.run = make_round}};
    http_poster_remind(poster, &publisher->round);
    return publisher;
}

void publisher_stop(Publisher *publisher) {
    if (!publisher) return;
    http_poster_stop(publisher->poster);
    publisher->poster = NULL;
    mailbox_run_all(publisher->tables->services->mailbox); /* It may hold letters of ours. */
    LIST_EACH(link, &publisher->outlets) close_outlet(CONTAINER_OF(link, Outlet, link));
    free(publisher);
}
