#include "check/command/message.h"

#include <stdbool.h>
#include <string.h>

static void end_texts(record *of)
{
    of->name[sizeof of->name - 1] = of->text[sizeof of->text - 1] = '\0';
    of->noun[sizeof of->noun - 1] = '\0';
    if (of->type == RECORD_FRAME)
        of->file[sizeof of->file - 1] = '\0';
}

static bool is_sound_finding(const record *first)
{
    return is_finding(first) && !first->name[strspn(first->name, "abcdefghijklmnopqrstuvwxyz-")];
}

static bool stands_alone(const record *first)
{
    return first->type == RECORD_FIRST_CALL || first->type == RECORD_NOT_ATTACHED ||
           first->type == RECORD_SUMMARY || first->type == RECORD_UNCHECKED;
}

size_t message_tidy(record *records, size_t count)
{
    for (size_t i = 0; i < count; i++)
        end_texts(&records[i]);
    if (!count || !is_sound_finding(records))
        return count && stands_alone(records);
    size_t sound = 1;
    while (sound < count &&
           (records[sound].type == RECORD_NOTE || records[sound].type == RECORD_FRAME))
        sound++;
    return sound;
}
