#include "base/list.h"

#include <assert.h>

void list_append(List *list, Link *link) {
    *link = (Link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

void list_remove(List *list, Link *link) {
    assert(list->count > 0);
    assert(link == (link->previous ? link->previous->next : list->first));
    assert(link == (link->next ? link->next->previous : list->last));
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    list->count--;
}

Link *list_take(List *list) {
    Link *link = list->first;
    if (link) list_remove(list, link);
    return link;
}
