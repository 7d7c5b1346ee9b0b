/* A catalogue as a DOM in the style of libxml2, allocated in the order that a parser would. Every
 * node links to its parent, its neighbours, its document and a name that many share. */
#include "kernel.h"
#include "shape.h"

enum { NAMES = 48, MOST_RECORDS = 400, MOST_FIELDS = 8, MOST_ATTRIBUTES = 2 };

FERRY_DECLARE(xml_document, struct xml_document);

FERRY_TYPE(xml_node, struct xml_node, node)
{
    FERRY_STRING(node->name);
    FERRY_ONE(node->children, xml_node);
    FERRY_ONE(node->last, xml_node);
    FERRY_ONE(node->parent, xml_node);
    FERRY_ONE(node->next, xml_node);
    FERRY_ONE(node->prev, xml_node);
    FERRY_ONE(node->attributes, xml_node);
    FERRY_ONE(node->document, xml_document);
    FERRY_STRING(node->content);
}

FERRY_TYPE(xml_document, struct xml_document, document)
{
    FERRY_ONE(document->root, xml_node);
    FERRY_ARRAY(document->names, document->names_size);
}

static ferry_mirror *send(ferry_device *device, void *root, const ferry_send_options *how)
{
    return ferry_send_with(device, root, xml_document, 1, how);
}

/* ---- Building -------------------------------------------------------------------------------- */

typedef struct parser {
    struct xml_document *document;
    const char *names[NAMES]; /* the first is that of text nodes */
    size_t objects;
} parser;

static void intern_names(parser *p)
{
    size_t lengths[NAMES], size = 0;
    for (size_t i = 0; i < NAMES; i++)
        size += 1 + (lengths[i] = 2 + random_below(10));
    char *next = p->document->names = new_object(size);
    p->document->names_size = size;
    for (size_t i = 0; i < NAMES; i++) {
        p->names[i] = next;
        for (size_t j = 0; j < lengths[i]; j++)
            *next++ = (char)('a' + random_below(LETTERS));
        *next++ = '\0';
    }
}

static struct xml_node *new_node(parser *p, enum xml_kind kind, struct xml_node *parent,
                                 struct xml_node *prev)
{
    struct xml_node *node = new_object(sizeof *node);
    const char *name = p->names[kind == XML_TEXT ? 0 : 1 + random_below(NAMES - 1)];
    *node = (struct xml_node){
        .kind = kind, .name = name, .parent = parent, .prev = prev, .document = p->document};
    if (prev)
        prev->next = node;
    p->objects++;
    return node;
}

static struct xml_node *add_child(parser *p, enum xml_kind kind, struct xml_node *parent)
{
    parent->last = new_node(p, kind, parent, parent->last);
    if (!parent->children)
        parent->children = parent->last;
    return parent->last;
}

static void add_text(parser *p, struct xml_node *parent)
{
    static const char *const starts[] = {"", "ref-", "a few words of a title, ",
                                         "a line of prose such as a description has, "};
    struct xml_node *text = add_child(p, XML_TEXT, parent);
    text->content = new_string(starts[random_below(4)], p->objects++);
}

static struct xml_node *add_element(parser *p, struct xml_node *parent)
{
    struct xml_node *element = add_child(p, XML_ELEMENT, parent), *attribute = NULL;
    for (size_t left = random_below(1 + random_below(MOST_ATTRIBUTES + 1)); left; left--) {
        attribute = new_node(p, XML_ATTRIBUTE, element, attribute);
        if (!element->attributes)
            element->attributes = attribute;
        add_text(p, attribute);
    }
    return element;
}

/* Some fields are records themselves. */
static void add_record(parser *p, struct xml_node *parent)
{
    struct xml_node *record = add_element(p, parent);
    for (size_t left = 1 + random_below(MOST_FIELDS); left; left--) {
        if (random_below(10) == 0)
            add_record(p, record);
        else
            add_text(p, add_element(p, record));
    }
}

static void *build(size_t objects)
{
    parser p = {.document = new_object(sizeof *p.document)};
    intern_names(&p);
    p.document->root = new_node(&p, XML_ELEMENT, NULL, NULL);
    while (p.objects < objects) {
        struct xml_node *section = add_element(&p, p.document->root);
        for (size_t left = 1 + random_below(MOST_RECORDS); left && p.objects < objects; left--)
            add_record(&p, section);
    }
    return p.document;
}

/* ---- By hand --------------------------------------------------------------------------------- */

/* The names go once, as a block, so no table is needed to share them. */
typedef struct flattener {
    image to;
    const char *names, *remote_names;
} flattener;

/* Adds `node` and the siblings after it. Returns the first on the device, and sets `last`. */
static struct xml_node *flatten(flattener *f, const struct xml_node *node, struct xml_node *parent,
                                struct xml_node **last)
{
    struct xml_node *first = NULL, *prev = NULL, **link = &first, *last_attribute;
    for (; node; node = node->next) {
        struct xml_node *staged = image_add(&f->to, node, sizeof *node);
        staged->name = f->remote_names + (node->name - f->names);
        staged->parent = parent;
        staged->prev = prev;
        staged->document = (struct xml_document *)f->to.remote;
        staged->content = image_add_string(&f->to, node->content);
        *link = prev = image_remote(&f->to, staged);
        link = &staged->next;
        if (node->attributes)
            staged->attributes = flatten(f, node->attributes, prev, &last_attribute);
        if (node->children)
            staged->children = flatten(f, node->children, prev, &staged->last);
    }
    *last = prev;
    return first;
}

static void *send_flattened(workload *work)
{
    const struct xml_document *document = work->root;
    flattener f = {.to = work->image, .names = document->names};
    struct xml_document *staged = image_add(&f.to, document, sizeof *document);
    f.remote_names = staged->names = image_add_plain(&f.to, document->names, document->names_size);
    struct xml_node *last;
    staged->root = flatten(&f, document->root, NULL, &last);
    work->image = f.to;
    return image_upload(&work->image);
}

/* Each node and its place in the image, as a flatten can note them while it goes. */
static struct node_origin {
    struct xml_node *host;
    const struct xml_node *staged;
} * origins;
static size_t origin_count;

static void record_origins(const image *in, struct xml_node *node, const struct xml_node *remote)
{
    for (; node; node = node->next) {
        const struct xml_node *staged = image_staged(in, remote);
        origins[origin_count++] = (struct node_origin){node, staged};
        record_origins(in, node->attributes, staged->attributes);
        record_origins(in, node->children, staged->children);
        remote = staged->next;
    }
}

static void *send_recording(workload *work)
{
    void *remote = send_flattened(work);
    const struct xml_document *document = work->root, *staged = image_staged(&work->image, remote);
    free(origins);
    origins = require_memory(malloc(work->objects * sizeof *origins));
    origin_count = 0;
    record_origins(&work->image, document->root, staged->root);
    return remote;
}

static void pull_matches(workload *work)
{
    image_download(&work->image);
    for (const struct node_origin *at = origins, *end = at + origin_count; at < end; at++)
        at->host->matches = at->staged->matches;
}

const shape xml_dom = {
    .root_part = PART_XML_DOCUMENT,
    .build = build,
    .send = send,
    .sends = {{"flatten", NULL, send_flattened, 0}},
    .pulls = {{"counts by array", send_recording, pull_matches, CHANGE_VALUES}},
};
