/* All that ferry needs to know about the cJSON library. */
#ifndef JSON_TYPE_H
#define JSON_TYPE_H

#include <cJSON.h>
#include <ferry.h>

FERRY_TYPE(json, cJSON, item)
{
    FERRY_ONE(item->next, json);
    FERRY_ONE(item->child, json);
    FERRY_INSIDE(item->prev);
    FERRY_STRING(item->string);
    FERRY_STRING(item->valuestring);
}

#endif
