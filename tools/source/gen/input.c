#include "source/gen/input.h"

#include "common/command.h"
#include "source/flags/words.h"
#include "source/gen/text.h"

#include <stdlib.h>
#include <string.h>

/* An instance may point to another, without end. */
enum { MOST_READINGS = 8 };

unit *read_header(source *header)
{
    json_t *errors = must(json_array());
    unit *parsed = unit_parse_in_any_language(header, errors);
    findings_print(stderr, errors);
    json_decref(errors);
    if (parsed && !parsed->error_count)
        return parsed;
    unit_free(parsed);
    exit(EXIT_COULD_NOT);
}

/* Asking whether it is complete makes an instance where there can be one, and is no error else. */
static const char *demands_of(const model *records)
{
    const char *demands = "";
    for (size_t i = 0; i < records->count; i++) {
        const record *r = records->records[i];
        if (r->is_reached && !r->is_complete && !r->in_system_header && strchr(r->spelling, '<'))
            demands =
                text("%sstatic_assert(sizeof(ferry_probe<%s >(0)), \"\");\n", demands, r->spelling);
    }
    return demands;
}

model *model_with_instances(const source *header, const unit *parsed)
{
    model *records = model_build(parsed);
    const char *asked = "", *original = *demands_of(records) ? keep(read_text(header->path)) : NULL;
    for (int i = 0; i < MOST_READINGS && !strstr(asked, demands_of(records)); i++) {
        asked = text("%s%s", asked, demands_of(records));
        source longer = *header;
        longer.text = text("%s\n\ntemplate <class T> char ferry_probe(char (*)[sizeof(T)]);\n"
                           "template <class T> char ferry_probe(...);\n%s",
                           original, asked);
        json_t *errors = must(json_array());
        model *fuller = model_read(&longer, errors);
        json_decref(errors);
        if (!fuller)
            break;
        model_free(records);
        records = fuller;
    }
    return records;
}
