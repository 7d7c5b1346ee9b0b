#include "mirror/trace/site.h"

#include "os/error.h"
#include "os/pages.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const char prefix[] = "ferry_body_";

/* Not so in ferry.hpp, or inside a lambda. */
static bool is_in_macro_body(const ferry_site *site)
{
    return strncmp(site->body, prefix, sizeof prefix - 1) == 0;
}

const char *fy_site_type(const ferry_site *site)
{
    return site->body + (is_in_macro_body(site) ? sizeof prefix - 1 : 0);
}

static const char *macro_of(const ferry_site *site)
{
#define NAMED(kind) [FERRY_SITE_##kind] = "FERRY_" #kind
    static const char *const macros[] = {
        NAMED(ONE),       NAMED(MANY),    NAMED(ARRAY),         NAMED(BYTES), NAMED(STRING),
        NAMED(INSIDE),    NAMED(OUT),     NAMED(SET),           NAMED(KEEP),  NAMED(SCRATCH),
        NAMED(RESIDENT),  NAMED(INCLUDE), NAMED(INCLUDE_BYTES), NAMED(VALUE), NAMED(FIXED),
        NAMED(HOST_ONLY), NAMED(STALE),   NAMED(CONSTANT),      NAMED(INPUT), NAMED(RESULT)};
    return macros[site->kind];
}

fy_site_name fy_name_site(const ferry_site *site)
{
    char place[sizeof(fy_site_name) / 2] = "";
    if (site->file)
        (void)snprintf(place, sizeof place, " (%s:%d)", site->file, site->line);

    fy_site_name name;
    const char *type = fy_site_type(site);
    if (!site->field)
        (void)snprintf(name.text, sizeof name.text, "the root, of type %s%s,", type, place);
    else if (site->kind >= FERRY_SITE_CONSTANT)
        (void)snprintf(name.text, sizeof name.text, "%s in type %s%s", macro_of(site), type, place);
    else if (is_in_macro_body(site))
        (void)snprintf(name.text, sizeof name.text, "%s(%s) in type %s%s", macro_of(site),
                       site->field, type, place);
    else
        (void)snprintf(name.text, sizeof name.text, "%s in type %s%s", site->field, type, place);
    return name;
}

ferry_status fy_fail_at(const ferry_site *site, ferry_status status, const char *format, ...)
{
    char message[FY_ERROR_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return fy_fail(status, "%s %s", fy_name_site(site).text, message);
}

/* From this size on, a system call to test a count costs nothing beside the copy. */
#define WORTH_TESTING (16 * FY_MIB)

ferry_status fy_check_size(const ferry_site *site, uintptr_t address, int64_t count)
{
    const size_t size = fy_size_of(site, count);
    const char *fault = NULL;
    if (count < 0)
        fault = "is negative";
    else if (size == SIZE_MAX || (size > 0 && address + size + FY_HUGE_PAGE / 64 < address))
        fault = "overflows the address space";
    else if (address && size >= WORTH_TESTING && !fy_pages_mapped(address + size - 1, 1))
        fault = "runs past the end of mapped memory";

    if (fault)
        return fy_fail_at(site, site->field ? FERRY_ERROR_DESCRIPTION : FERRY_ERROR_ARGUMENT,
                          "has a count of %" PRId64 ", which %s", count, fault);
    if (site->align > FY_MOST_ALIGNED)
        return fy_fail_at(site, FERRY_ERROR_DESCRIPTION,
                          "needs an alignment of %zu, and the limit is %zu", site->align,
                          FY_MOST_ALIGNED);
    return FERRY_OK;
}
