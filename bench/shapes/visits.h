/* How a digest reads each structure, and changes it as a user's kernel might. */
#ifndef VISITS_H
#define VISITS_H

#include "digest_walk.h"
#include "structs.h"

#include <cJSON.h>

SHARED void swap_children(walk *w, struct node *node)
{
    struct node *const links[2] = {node->links[1], node->links[0]};
    for (uint32_t side = 0; side < 2; side++) {
        struct node *child = FOLLOW(w, links[side]);
        node->links[side] = links[side];
        if (child)
            child->owner = 2 * node->id + side;
    }
}

/* Stays with the first link, or a list would take a round for each node. */
SHARED uint64_t visit_nodes(walk *w, struct node *node, uint64_t hash)
{
    while (node) {
        struct node *next = NULL;
        if (w->kernel)
            node->value++;
        if (w->kernel == CHANGE_LINKS && node->id % 5 == 0) /* half of the nodes are leaves */
            swap_children(w, node);
        hash = mix(mix(hash, node->id), node->value);
        for (uint32_t side = 0; side < 2; side++) {
            struct node *target = FOLLOW(w, node->links[side]);
            if (!target)
                continue;
            const uint32_t link = 2 * node->id + side;
            hash = mix(mix(hash, link), target->id);
            if (target->owner == link && side == 0)
                next = target;
            else if (target->owner == link)
                enqueue(w, PART_NODE, node->links[side], hash, 1);
        }
        node = next;
    }
    return hash;
}

SHARED uint64_t visit_jagged(walk *w, const struct jagged *jagged, uint64_t hash)
{
    for (size_t i = 0; i < jagged->count; i++)
        enqueue(w, PART_ROW, &jagged->rows[i], mix(hash, i), 1);
    return mix(hash, jagged->count);
}

SHARED uint64_t visit_row(walk *w, const struct row *row, uint64_t hash)
{
    uint64_t *cells = FOLLOW(w, row->cells);
    const size_t length = cells ? row->length : 0;
    const bool changes = w->kernel;
    for (size_t i = 0; i < length; i++) {
        if (changes)
            cells[i]++;
        hash = mix(hash, cells[i]);
    }
    return hash;
}

SHARED uint64_t visit_json(walk *w, cJSON *first, uint64_t hash)
{
    for (cJSON *item = first; item; item = FOLLOW(w, item->next)) {
        if (w->kernel)
            item->valueint ^= 1;
        hash = mix(mix(hash, (unsigned)item->type), (unsigned)item->valueint);
        hash = mix_bytes(hash, &item->valuedouble, sizeof item->valuedouble);
        hash = mix_string(w, mix_string(w, hash, item->string), item->valuestring);
        const cJSON *prev = FOLLOW(w, item->prev);
        if (prev)
            hash = mix(hash, FOLLOW(w, prev->next) == (item == first ? NULL : item) ? 1 : 2);
        enqueue(w, PART_JSON, item->child, hash, 1);
    }
    return hash;
}

SHARED uint64_t visit_hash_table(walk *w, const struct hash_table *table, uint64_t hash)
{
    return enqueue_array(w, PART_BUCKETS, table->buckets, hash, table->count, sizeof(void *));
}

SHARED uint64_t visit_buckets(walk *w, struct entry *const *buckets, size_t count, uint64_t hash)
{
    for (size_t i = 0; i < count; i++)
        for (const struct entry *entry = FOLLOW(w, buckets[i]); entry;
             entry = FOLLOW(w, entry->next))
            hash = mix_string(w, mix(mix(hash, i), entry->value), entry->key);
    return hash;
}

SHARED uint64_t visit_scene(walk *w, const struct scene_node *node, uint64_t hash)
{
    hash = mix(mix(hash, node->kind), node->id);
    if (node->kind == SCENE_GROUP) {
        const struct group *group = (const struct group *)node;
        struct scene_node **children = FOLLOW(w, group->children);
        for (size_t i = 0; children && i < group->count; i++)
            enqueue(w, PART_SCENE, children[i], mix(hash, i), 1);
        return mix_string(w, hash, group->name);
    }
    if (node->kind == SCENE_TRANSFORM) {
        const struct transform *transform = (const struct transform *)node;
        enqueue(w, PART_SCENE, transform->child, hash, 1);
        return mix_bytes(hash, transform->matrix, sizeof transform->matrix);
    }
    const struct mesh *mesh = (const struct mesh *)node;
    const float *coordinates = FOLLOW(w, mesh->coordinates);
    return mix_bytes(hash, coordinates, coordinates ? mesh->count * sizeof(float) : 0);
}

SHARED uint64_t visit_trie(walk *w, struct trie *node, uint64_t hash)
{
    if (w->kernel)
        node->count++;
    for (size_t i = 0; i < LETTERS; i++)
        enqueue(w, PART_TRIE, node->children[i], mix(hash, i), 1);
    return mix(hash, node->count);
}

SHARED uint64_t visit_octant(walk *w, const struct octant *octant, uint64_t hash)
{
    for (size_t i = 0; i < 8; i++)
        enqueue(w, PART_OCTANT, octant->children[i], mix(hash, i), 1);
    struct body *bodies = FOLLOW(w, octant->bodies);
    const size_t count = bodies ? octant->count : 0;
    for (size_t i = 0; w->kernel && i < count; i++)
        bodies[i].velocity[i % 3]++;
    hash = mix_bytes(hash, octant->centre, sizeof octant->centre);
    hash = mix_bytes(hash, &octant->half_width, sizeof octant->half_width);
    return mix_bytes(hash, bodies, count * sizeof *bodies);
}

SHARED uint64_t visit_xml_document(walk *w, const struct xml_document *document, uint64_t hash)
{
    const char *names = FOLLOW(w, document->names);
    enqueue(w, PART_XML_NODES, document->root, hash, 1);
    return mix_bytes(hash, names, names ? document->names_size : 0);
}

/* Whether the links that lead back and up agree with those that led here. */
SHARED bool is_well_linked(walk *w, const struct xml_node *node, const struct xml_node *first,
                           const struct xml_node *prev)
{
    if ((uintptr_t)follow(w, node->document) != w->root || FOLLOW(w, node->prev) != prev)
        return false;
    const struct xml_node *parent = FOLLOW(w, node->parent);
    if (!parent)
        return FOLLOW(w, FOLLOW(w, node->document)->root) == node;
    if (node->kind == XML_ATTRIBUTE)
        return FOLLOW(w, parent->attributes) == first;
    return FOLLOW(w, parent->children) == first && (node->next || FOLLOW(w, parent->last) == node);
}

SHARED uint64_t visit_xml_nodes(walk *w, struct xml_node *first, uint64_t hash)
{
    const struct xml_node *prev = NULL;
    for (struct xml_node *node = first; node; prev = node, node = FOLLOW(w, node->next)) {
        if (w->kernel)
            node->matches++;
        if (!is_well_linked(w, node, first, prev))
            fetch_add(&w->faults, 1);
        hash = mix(mix(hash, node->kind), node->matches);
        hash = mix_string(w, mix_string(w, hash, node->name), node->content);
        enqueue(w, PART_XML_NODES, node->attributes, mix(hash, 1), 1);
        enqueue(w, PART_XML_NODES, node->children, mix(hash, 2), 1);
    }
    return hash;
}

SHARED uint64_t visit_sparse_matrix(walk *w, const struct sparse_matrix *matrix, uint64_t hash)
{
    return enqueue_array(w, PART_SPARSE_ROWS, matrix->rows, mix(hash, matrix->nonzeros),
                         matrix->count, sizeof *matrix->rows);
}

SHARED uint64_t visit_sparse_rows(walk *w, const struct sparse_row *rows, size_t count,
                                  uint64_t hash)
{
    for (const struct sparse_row *row = rows; row < rows + count; row++) {
        const uint32_t *columns = FOLLOW(w, row->columns);
        double *values = FOLLOW(w, row->values);
        hash = mix(hash, row->length);
        for (size_t i = 0; columns && values && i < row->length; i++) {
            if (w->kernel)
                values[i]++;
            hash = mix(mix(hash, columns[i]), (uint64_t)values[i]);
        }
    }
    return hash;
}

SHARED uint64_t count_visit(const walk *w, uint32_t *visits, uint64_t hash)
{
    if (w->kernel)
        ++*visits;
    return mix(hash, *visits);
}

SHARED uint64_t visit_program(walk *w, const struct program *program, uint64_t hash)
{
    return enqueue_array(w, PART_FUNCTIONS, program->functions, hash, program->count,
                         sizeof(void *));
}

SHARED uint64_t visit_function(walk *w, struct function *function, uint64_t hash)
{
    hash = mix_string(w, count_visit(w, &function->visits, hash), function->name);
    struct variable **variables = FOLLOW(w, function->variables);
    for (size_t i = 0; variables && i < function->count; i++) {
        struct variable *variable = FOLLOW(w, variables[i]);
        if (variable)
            hash = mix_string(w, count_visit(w, &variable->visits, hash), variable->name);
    }
    for (struct statement *at = FOLLOW(w, function->body); at; at = FOLLOW(w, at->next)) {
        hash = mix_string(w, mix(count_visit(w, &at->visits, hash), at->line), at->comment);
        enqueue(w, PART_EXPRESSION, at->value, hash, 1);
    }
    return hash;
}

SHARED uint64_t visit_functions(walk *w, struct function **links, size_t count, uint64_t hash)
{
    for (size_t i = 0; i < count; i++) {
        struct function *function = FOLLOW(w, links[i]);
        if (function)
            hash = visit_function(w, function, hash);
    }
    return hash;
}

SHARED uint64_t visit_expression(walk *w, struct expression *expression, uint64_t hash)
{
    struct expression **operands = FOLLOW(w, expression->operands);
    for (size_t i = 0; operands && i < expression->count; i++)
        enqueue(w, PART_EXPRESSION, operands[i], mix(hash, i), 1);
    return mix_string(w, count_visit(w, &expression->visits, hash), expression->symbol);
}

SHARED uint64_t visit(walk *w, task t)
{
    switch (t.kind) {
    case PART_NODE:
        return visit_nodes(w, (struct node *)t.object, t.path);
    case PART_JAGGED:
        return visit_jagged(w, (struct jagged *)t.object, t.path);
    case PART_ROW:
        return visit_row(w, (struct row *)t.object, t.path);
    case PART_JSON:
        return visit_json(w, (cJSON *)t.object, t.path);
    case PART_HASH_TABLE:
        return visit_hash_table(w, (struct hash_table *)t.object, t.path);
    case PART_BUCKETS:
        return visit_buckets(w, (struct entry **)t.object, t.count, t.path);
    case PART_SCENE:
        return visit_scene(w, (struct scene_node *)t.object, t.path);
    case PART_TRIE:
        return visit_trie(w, (struct trie *)t.object, t.path);
    case PART_OCTANT:
        return visit_octant(w, (struct octant *)t.object, t.path);
    case PART_XML_DOCUMENT:
        return visit_xml_document(w, (struct xml_document *)t.object, t.path);
    case PART_XML_NODES:
        return visit_xml_nodes(w, (struct xml_node *)t.object, t.path);
    case PART_SPARSE_MATRIX:
        return visit_sparse_matrix(w, (struct sparse_matrix *)t.object, t.path);
    case PART_SPARSE_ROWS:
        return visit_sparse_rows(w, (struct sparse_row *)t.object, t.count, t.path);
    case PART_PROGRAM:
        return visit_program(w, (struct program *)t.object, t.path);
    case PART_FUNCTIONS:
        return visit_functions(w, (struct function **)t.object, t.count, t.path);
    case PART_EXPRESSION:
        return visit_expression(w, (struct expression *)t.object, t.path);
    }
    return 0;
}

#endif
