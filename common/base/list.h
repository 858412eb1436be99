/* A doubly linked list whose links live inside its items. `List list = {0}` is an empty one. */
#pragma once

#include <stddef.h>

typedef struct Link {
    struct Link *next, *previous;
} Link;

typedef struct {
    Link *first, *last;
    size_t count;
} List;

/* Gives the `Type` whose `member` is at `pointer`. */
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

/* Loops over the links. The body may remove the current link, but no other. */
#define LIST_EACH(link, list)                                                                      \
    for (Link * (link) = (list)->first, *link##_next; (link) && (link##_next = (link)->next, 1);   \
         (link) = link##_next)

void list_append(List *list, Link *link);
void list_remove(List *list, Link *link);
/* Removes and returns the first link, or NULL. */
Link *list_take(List *list);
