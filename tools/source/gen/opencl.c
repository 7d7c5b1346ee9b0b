/* The frame of an OpenCL header, and the code that does not depend on the user's types. */
#include "source/gen/opencl.h"

#include <inttypes.h>
#include <stdlib.h>

static const char opening[] =
    "/* Written by `ferry gen --opencl`: the host's structs, byte for byte. Do not edit. */\n"
    "/* clang-format off */\n\n"
    "#if defined(FERRY_ADDRESS_LINKS) == defined(FERRY_OFFSET_LINKS)\n"
    "#error \"ferry: build with ferry_opencl_build_options(), which says what a link holds\"\n"
    "#endif\n"
    "#ifndef __ENDIAN_LITTLE__\n"
    "#error \"ferry: the host is little-endian, and this device is not\"\n"
    "#endif\n";

const char opencl_links[] =
    "/* The two parameters that ferry_opencl_set_mirror sets. Accessors take `name`. */\n"
    "#define FERRY_MIRROR(name) __global char *name, ulong name##_root\n"
    "#define FERRY_ROOT(name, type) ((__global type *)ferry_address(name, name##_root))\n\n"
    "/* An array of negative size here means that the layout is not the host's. */\n"
    "#define FERRY_SAME(condition) void ferry_same_layout(char[(condition) ? 1 : -1])\n"
    "#define FERRY_SIZE(type, size) FERRY_SAME(sizeof(type) == size)\n"
    "#define FERRY_OFFSET(type, member, at) FERRY_SAME(__builtin_offsetof(type, member) == at)\n\n"
    "static inline __global void *ferry_address(__global char *mirror, ulong bits)\n"
    "{\n"
    "#ifdef FERRY_ADDRESS_LINKS\n"
    "    return (__global void *)(uintptr_t)bits;\n"
    "#else\n"
    "    return bits ? mirror + bits : (__global char *)0;\n"
    "#endif\n"
    "}\n\n"
    "static inline ulong ferry_bits(__global char *mirror, __global const void *target)\n"
    "{\n"
    "#ifdef FERRY_ADDRESS_LINKS\n"
    "    return (uintptr_t)target;\n"
    "#else\n"
    "    return target ? (uintptr_t)target - (uintptr_t)mirror : 0;\n"
    "#endif\n"
    "}\n\n"
    "/* A link is as wide as the host's pointer, and has a type for each kind of target. */\n"
    "#define FERRY_LINK(word, type, link, follow, point_to) \\\n"
    "    typedef struct { word bits; } link; \\\n"
    "    static inline __global type *follow(__global char *ferry_m, link ferry_l) \\\n"
    "    { return (__global type *)ferry_address(ferry_m, ferry_l.bits); } \\\n"
    "    static inline link point_to(__global char *ferry_m, __global const type *ferry_t) \\\n"
    "    { link ferry_l = {(word)ferry_bits(ferry_m, ferry_t)}; return ferry_l; }\n";

const char opencl_double[] = "#ifdef cl_khr_fp64\n"
                             "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                             "typedef double ferry_double;\n"
                             "#else\n"
                             "typedef struct { ulong bits; } ferry_double;\n"
                             "#endif\n";

const char opencl_bits[] =
    "/* Bit-fields go byte by byte: they may be packed, and their neighbours must not be written. "
    "*/\n"
    "static inline ulong ferry_read_bits(__global const uchar *bytes, uint shift, uint width)\n"
    "{\n"
    "    ulong value = bytes[0] >> shift;\n"
    "    for (uint i = 1; 8 * i < shift + width; i++)\n"
    "        value |= (ulong)bytes[i] << (8 * i - shift);\n"
    "    return value & ~0UL >> (64 - width);\n"
    "}\n\n"
    "static inline long ferry_read_signed(__global const uchar *bytes, uint shift, uint width)\n"
    "{\n"
    "    const ulong top = 1UL << (width - 1);\n"
    "    return as_long((ferry_read_bits(bytes, shift, width) ^ top) - top);\n"
    "}\n\n"
    "static inline void ferry_write_bits(__global uchar *bytes, uint shift, uint width, ulong to)\n"
    "{\n"
    "    const ulong ones = ~0UL >> (64 - width);\n"
    "    for (uint i = 0; 8 * i < shift + width; i++) {\n"
    "        const uchar mask = i ? ones >> (8 * i - shift) : ones << shift;\n"
    "        const uchar bits = i ? to >> (8 * i - shift) : to << shift;\n"
    "        bytes[i] = (bytes[i] & ~mask) | (bits & mask);\n"
    "    }\n"
    "}\n";

/* The guard stands for the text, so two different structs of one name still clash, loudly. */
void opencl_piece(opencl_writer *w, const char *code)
{
    const char *guard = text("FERRY_%016" PRIX64, fingerprint(code));
    if (json_object_get(w->done, guard))
        return;
    json_object_set_new(w->done, guard, json_true());
    fprintf(w->to, "\n#ifndef %s\n#define %s\n%s#endif\n", guard, guard, code);
}

static void set_names_aside(opencl_writer *w)
{
    static const char *const ours[] = {"address",   "bits",        "double",    "same_layout",
                                       "read_bits", "read_signed", "write_bits"};
    for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
        scope_claim(&w->globals, text("ferry_%s", ours[i]));
    for (size_t i = 0; i < w->host->count; i++) {
        const record *r = w->host->records[i];
        scope_set_aside(&w->tags, r->tag);
        for (size_t k = 0; k < r->typedef_count; k++)
            scope_set_aside(&w->globals, r->typedef_names[k]);
    }
    for (size_t i = 0; i < w->host->enum_count; i++) {
        const enumeration *e = w->host->enums[i]->enumeration;
        for (size_t k = 0; k < e->count; k++)
            scope_set_aside(&w->globals, e->enumerators[k].name);
    }
}

void write_opencl(FILE *to, const model *records, worklist *wanted)
{
    if (records->is_big_endian)
        give_up("%s is big-endian; only little-endian hosts are supported", records->triple);
    opencl_writer w = {.to = to,
                       .host = records,
                       .wanted = wanted,
                       .records = keep(calloc(records->count, sizeof *w.records)),
                       .tags = scope_new(is_opencl_word),
                       .globals = scope_new(is_opencl_global),
                       .labels = scope_new(NULL),
                       .done = must(json_object())};
    set_names_aside(&w);
    fputs(opening, to);
    opencl_piece(&w, opencl_links);
    for (size_t i = 0; i < wanted->count; i++)
        opencl_write_record(&w, wanted->records[i]);
    for (size_t i = 0; i < records->enum_count; i++) /* a tag is often a plain int */
        opencl_type_of(&w, records->enums[i], NULL);
    scope_free(&w.tags);
    scope_free(&w.globals);
    scope_free(&w.labels);
    json_decref(w.done);
}
