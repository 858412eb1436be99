#include "server/publish/publisher.h"

#include <string.h>

#include "base/text.h"
#include "server/feed/feed.h"
#include "server/publish/http_poster.h"

/* A table's published feed: the motion feed, for an audience that cannot be heard. Its messages are
 * numbered, so that a gap shows, and it begins again every two seconds with hello, the scene and a
 * key frame, for those who have just come. Like any feed it is pulled, and holds no backlog. */
typedef struct {
    /* The owner sets these three, and zeroes the rest. */
    Channel *channel;
    void (*wake)(void *owner);
    void *owner;

    Feed *feed; /* NULL before the first message, and after an interruption. */
    uint64_t serial;
    uint64_t seq;       /* Of the last `motion`. */
    Message *scene;     /* The last. */
    uint64_t repeat_ns; /* When to begin again. */
    Buffer pending;     /* Lines that must go before anything more is pulled. */
} Broadcast;

/* The repeats stand in for heartbeats, so they come as often. */
#define REPEAT_NS (2 * NS_PER_S)

/* The marks go straight after the type, where a viewer finds them without parsing the rest. */
static void add_line(Broadcast *broadcast, const char *text, size_t size, bool repeat) {
    size_t type_size = strcspn(text, ",}");
    buffer_add(&broadcast->pending, text, type_size);
    buffer_add_count(&broadcast->pending, ",\"serial\":", ++broadcast->serial);
    if (repeat) buffer_add_bool(&broadcast->pending, ",\"repeat\":", true);
    buffer_add(&broadcast->pending, text + type_size, size - type_size);
}

static bool is_same(const Message *a, const Message *b) {
    return a && a->size == b->size && memcmp(a->text, b->text, a->size) == 0;
}

/* Returns whether it was a `motion`. */
static bool pull(Broadcast *broadcast, uint64_t now_ns) {
    Feed *feed = broadcast->feed;
    Message *message = feed->kind->pull(feed);
    if (!message) return false;
    bool motion = text_starts_with(message->text, "{\"type\":\"motion\""), repeat = false;
    if (motion) {
        repeat = feed->seq == broadcast->seq;
        broadcast->seq = feed->seq;
        if (broadcast->repeat_ns == NEVER) broadcast->repeat_ns = now_ns + REPEAT_NS;
    } else if (text_starts_with(message->text, "{\"type\":\"scene\"")) {
        repeat = is_same(broadcast->scene, message);
        message_release(broadcast->scene);
        broadcast->scene = message_retain(message);
    }
    add_line(broadcast, message->text, message->size, repeat);
    message_release(message);
    return motion;
}

/* A new feed starts with the scene and a key frame. Pulling at once fixes that frame on the state
 * just sent, so that those who have kept up can pass over it and lose no instant. */
static void restart_feed(Broadcast *broadcast, uint64_t now_ns) {
    Channel *channel = broadcast->channel;
    Feed *old = broadcast->feed;
    Query query = query_default();
    query.feed = FEED_MOTION;
    /* The new before the old goes: a table with no follower stops noting its changes. */
    broadcast->feed = feed_create(channel, &query, broadcast->wake, broadcast->owner);
    if (old) feed_destroy(old);
    broadcast->repeat_ns = NEVER;

    Buffer hello = {0};
    wire_hello(&hello, &(Hello){.table = channel->record.name,
                                .role = "watch",
                                .history = channel->record.history,
                                .replay = channel->recording != NULL});
    add_line(broadcast, hello.data, hello.size, old != NULL);
    buffer_free(&hello);
    pull(broadcast, now_ns);
}

static void fill_pending(Broadcast *broadcast, uint64_t now_ns) {
    bool may_restart = !broadcast->feed || pull(broadcast, now_ns) ||
                       broadcast->seq == broadcast->channel->state->status.seq;
    if (may_restart && now_ns >= broadcast->repeat_ns) restart_feed(broadcast, now_ns);
}

/* Puts the next message in `out`, if there is one. Ask when woken, and several times a second. */
static bool broadcast_next(Broadcast *broadcast, uint64_t now_ns, Buffer *out) {
    Buffer *pending = &broadcast->pending;
    if (pending->size == 0) fill_pending(broadcast, now_ns);
    if (pending->size == 0) return false;
    size_t size = strcspn(pending->data, "\n");
    buffer_add(out, pending->data, size);
    buffer_consume(pending, size + 1);
    if (pending->size == 0) buffer_free(pending);
    return true;
}

/* Lets go of all that it holds. The next message, if any is asked for, is a hello. */
static void broadcast_reset(Broadcast *broadcast) {
    if (broadcast->feed) feed_destroy(broadcast->feed);
    message_release(broadcast->scene);
    buffer_free(&broadcast->pending);
    *broadcast = (Broadcast){.channel = broadcast->channel,
                             .wake = broadcast->wake,
                             .owner = broadcast->owner,
                             .serial = broadcast->serial};
}

#define RETRY_NS (500 * NS_PER_MS)
/* A refusal lasts until someone changes a configuration. */
#define REFUSED_RETRY_NS (5 * NS_PER_S)
enum { NO_ANSWER = 0, DELIVERED = 200, NOT_THE_OWNER = 403, NOT_YET_TRIED = -1 };

struct Publisher {
    Tables *tables;
    HttpPoster *poster; /* NULL once it is stopping. */
    List publications;
    Callback timer;
};

/* One table's way to the hub. */
typedef struct {
    Link link;
    Publisher *publisher;
    Broadcast broadcast;
    Post post;
    bool in_flight; /* The courier has the parcel. */
    uint64_t retry_ns;
    long outcome; /* The last that was logged. */
} Publication;

static void send_next(void *owner) {
    Publication *publication = owner;
    HttpPoster *poster = publication->publisher->poster;
    uint64_t now_ns = clock_now_ns();
    if (!poster || publication->in_flight || publication->broadcast.channel->closed ||
        now_ns < publication->retry_ns)
        return;
    publication->in_flight = true; /* Already, since pulling a feed may wake its subscriber. */
    publication->in_flight =
        broadcast_next(&publication->broadcast, now_ns, &publication->post.body);
    if (publication->in_flight) http_poster_send(poster, &publication->post);
}

static const char *failure_reason(const Post *post) {
    switch (post->status) {
    case NO_ANSWER: return post->failure;
    case 401: return "the hub does not accept the token in --publish-token-file";
    case NOT_THE_OWNER: return "the hub takes a table of this name from another server";
    case 413: return "a message is too large for the hub";
    case 503: return "the hub has no Redis";
    default: return "the hub refused a message";
    }
}

static void log_outcome(const Publication *publication) {
    const Channel *channel = publication->broadcast.channel;
    Log *log = channel->services->log;
    if (publication->outcome == DELIVERED) {
        log_event(log, LOG_INFO, "published", "table %s is published", channel->record.name);
        return;
    }
    char status[40] = "";
    if (publication->outcome != NO_ANSWER)
        snprintf(status, sizeof status, " (HTTP status %ld)", publication->outcome);
    /* Every server has a `main`, and only one can own it. */
    log_event(log, publication->outcome == NOT_THE_OWNER ? LOG_INFO : LOG_WARNING, "unpublished",
              "table %s is not published: %s%s", channel->record.name,
              failure_reason(&publication->post), status);
}

static void on_post_done(Callback *callback) {
    Publication *publication = CONTAINER_OF(callback, Publication, post.done);
    long status = publication->post.status, outcome = status / 100 == 2 ? DELIVERED : status;
    if (outcome != publication->outcome) {
        publication->outcome = outcome;
        log_outcome(publication);
    }
    if (outcome == DELIVERED) {
        publication->publisher->tables->services->usage->sent_bytes += publication->post.body.size;
    } else {
        broadcast_reset(&publication->broadcast);
        publication->retry_ns = clock_now_ns() + (status / 100 == 4 ? REFUSED_RETRY_NS : RETRY_NS);
    }
    buffer_free(&publication->post.body);
    publication->in_flight = false;
    send_next(publication);
}

static void open_publication(Publisher *publisher, Channel *channel) {
    Publication *publication = NEW(Publication);
    *publication = (Publication){
        .publisher = publisher,
        .broadcast = {.channel = channel_retain(channel), .wake = send_next, .owner = publication},
        .post = {.done = {.run = on_post_done}},
        .outcome = NOT_YET_TRIED,
    };
    const char *url = channel->services->config->publish;
    buffer_printf(&publication->post.url, "%s%s%s?history=%s", url,
                  text_ends_with(url, "/") ? "" : "/", channel->record.name,
                  channel->record.history);
    list_append(&publisher->publications, &publication->link);
}

static void close_publication(Publication *publication) {
    list_remove(&publication->publisher->publications, &publication->link);
    broadcast_reset(&publication->broadcast);
    channel_release(publication->broadcast.channel);
    buffer_free(&publication->post.url);
    buffer_free(&publication->post.body);
    free(publication);
}

/* Outlets are in the order of the tables, to whose end new ones are added. */
static void on_timer(Callback *callback) {
    Publisher *publisher = CONTAINER_OF(callback, Publisher, timer);
    if (!publisher->poster) return;
    size_t open_count = 0;
    LIST_EACH(link, &publisher->publications) {
        Publication *publication = CONTAINER_OF(link, Publication, link);
        bool closed = publication->broadcast.channel->closed;
        open_count += !closed;
        send_next(publication);
        if (closed && !publication->in_flight) close_publication(publication);
    }
    for (size_t i = open_count; i < publisher->tables->count; i++)
        open_publication(publisher, publisher->tables->channels[i]);
    http_poster_set_timer(publisher->poster, callback);
}

Publisher *publisher_start(Tables *tables, Error *error) {
    const Services *services = tables->services;
    Token token;
    if (!token_read_file(services->config->publish_token_file, &token, error)) return NULL;
    HttpPoster *poster = http_poster_start(services->mailbox, &token, error);
    if (!poster) return NULL;
    Publisher *publisher = NEW(Publisher);
    *publisher = (Publisher){.tables = tables, .poster = poster, .timer = {.run = on_timer}};
    http_poster_set_timer(poster, &publisher->timer);
    return publisher;
}

void publisher_stop(Publisher *publisher) {
    if (!publisher) return;
    http_poster_stop(publisher->poster);
    publisher->poster = NULL;
    mailbox_run_all(publisher->tables->services->mailbox); /* It may hold letters of ours. */
    LIST_EACH(link, &publisher->publications)
    close_publication(CONTAINER_OF(link, Publication, link));
    free(publisher);
}
