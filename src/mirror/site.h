/* Naming a line of a description in an error. */
#ifndef FY_SITE_H
#define FY_SITE_H

#include <ferry.h>
#include <stdbool.h>

typedef struct fy_site_name {
    char text[400];
} fy_site_name;

/* "FERRY_ONE(n->next) in type node (list.c:12)" */
fy_site_name fy_name_site(const ferry_site *site);

/* Fails with the site's name, a space, and the message. */
__attribute__((cold, format(printf, 3, 4))) ferry_status
fy_fail_at(const ferry_site *site, ferry_status status, const char *format, ...);

/* Whether the line names a field: roots and includes do not. */
static inline bool fy_site_has_slot(const ferry_site *site)
{
    return site->field && site->kind != FERRY_SITE_INCLUDE &&
           site->kind != FERRY_SITE_INCLUDE_BYTES;
}

/* Whether the line's field is a link, or its address is included. */
static inline bool fy_site_has_target(const ferry_site *site)
{
    return site->kind < FERRY_SITE_OUT;
}

#endif
