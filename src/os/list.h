/* Doubly linked lists of structs that have `previous` and `next`. Arguments are evaluated often. */
#ifndef FY_OS_LIST_H
#define FY_OS_LIST_H

#define FY_LIST_PUSH(head, item)       \
    do {                               \
        (item)->previous = NULL;       \
        if (((item)->next = (head)))   \
            (head)->previous = (item); \
        (head) = (item);               \
    } while (0)

#define FY_LIST_REMOVE(head, item)                     \
    do {                                               \
        if ((item)->next)                              \
            (item)->next->previous = (item)->previous; \
        if ((item) == (head))                          \
            (head) = (item)->next;                     \
        else                                           \
            (item)->previous->next = (item)->next;     \
    } while (0)

#endif
