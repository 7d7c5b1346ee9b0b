#include "mirror/site.h"

#include "os/error.h"

#include <stdarg.h>
#include <stdio.h>

fy_site_name fy_name_site(const ferry_site *site)
{
    static const char *const macros[] = {
        [FERRY_SITE_ONE] = "ONE",         [FERRY_SITE_MANY] = "MANY",
        [FERRY_SITE_ARRAY] = "ARRAY",     [FERRY_SITE_BYTES] = "BYTES",
        [FERRY_SITE_STRING] = "STRING",   [FERRY_SITE_INSIDE] = "INSIDE",
        [FERRY_SITE_INCLUDE] = "INCLUDE", [FERRY_SITE_INCLUDE_BYTES] = "INCLUDE_BYTES",
        [FERRY_SITE_OUT] = "OUT",         [FERRY_SITE_SET] = "SET",
        [FERRY_SITE_KEEP] = "KEEP",       [FERRY_SITE_SCRATCH] = "SCRATCH"};
    static const char prefix[] = "ferry_body_";
    const char *type = site->body;
    if (strncmp(type, prefix, sizeof prefix - 1) == 0) /* not so inside a lambda */
        type += sizeof prefix - 1;

    fy_site_name name;
    if (site->field)
        (void)snprintf(name.text, sizeof name.text, "FERRY_%s(%s) in type %s (%s:%d)",
                       macros[site->kind], site->field, type, site->file, site->line);
    else
        (void)snprintf(name.text, sizeof name.text, "the root, of type %s (%s:%d),", type,
                       site->file, site->line);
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
