/* One connection to a table's log feed. */
#pragma once

#include "lib/address.h"
#include "recording/reader.h"

typedef enum {
    FEED_CONTINUE,
    FEED_DONE,    /* A handler has had enough. */
    FEED_FAILED,  /* A handler failed. */
    FEED_STOPPED, /* The descriptor became readable. */
    FEED_LOST,    /* The link broke, or the server refused: see the error's code. */
} FeedStatus;

typedef struct {
    const Address *address;
    const char *query; /* What follows "feed=log&". */
    int stop_fd;       /* Or -1. */
    FeedStatus (*on_line)(void *user, const RecordedLine *line, const LineHead *head, Error *error);
    bool (*on_idle)(void *user, Error *error); /* Between bursts, a few times a second or more. */
    void *user;
} LogFeed;

/* Hands over each line but heartbeats, until the status is other than FEED_GOES_ON. */
FeedStatus log_feed_follow(const LogFeed *feed, Error *error);
