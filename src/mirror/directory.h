/* A hash table from a stretch of addresses, and a layer, to its leaf. Threads look up and insert
 * with no lock, and nothing is removed. */
#ifndef FY_DIRECTORY_H
#define FY_DIRECTORY_H

#include "memory/arena.h"
#include "mirror/cell.h"

#include <ferry.h>

typedef struct fy_entry {
    _Atomic uint64_t key; /* 0 if empty */
    fy_cell *_Atomic cells;
} fy_entry;

typedef struct fy_table {
    size_t mask;
    unsigned shift;
    _Alignas(64) _Atomic size_t load;
    _Alignas(64) fy_entry entries[];
} fy_table;

typedef struct fy_directory {
    fy_table *_Atomic table;
    fy_arena *arena;
    fy_spinlock growing;
} fy_directory;

enum { FY_KEY_LAYER_SHIFT = 51 };

/* 2^64 over the golden ratio: multiplying by it spreads a number into the top bits. */
#define FY_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t fy_key(uintptr_t address, unsigned layer)
{
    return (uint64_t)(layer + 1) << FY_KEY_LAYER_SHIFT | address / FY_LEAF_SPAN;
}

static inline uintptr_t fy_key_address(uint64_t key)
{
    return (uintptr_t)(key & fy_ones(0, FY_KEY_LAYER_SHIFT)) * FY_LEAF_SPAN;
}

/* Four neighbouring leaves share a cache line, and the golden ratio spreads a dense heap's lines
 * with almost no collisions. */
static inline size_t fy_table_home(const fy_table *table, uint64_t key)
{
    return (size_t)((key / 4 * FY_GOLDEN) >> table->shift ^ key % 4);
}

__attribute__((pure)) const fy_entry *fy_table_search(const fy_table *table, uint64_t key,
                                                      size_t home);

/* The key's entry, or NULL. */
static inline const fy_entry *fy_table_find(const fy_table *table, uint64_t key)
{
    const size_t home = fy_table_home(table, key);
    const fy_entry *entry = &table->entries[home];
    return __builtin_expect(atomic_load_explicit(&entry->key, memory_order_relaxed) == key, 1)
               ? entry
               : fy_table_search(table, key, home);
}

/* The leaf, or NULL. It may miss one that another thread is adding. */
static inline fy_cell *fy_table_leaf(const fy_table *table, uint64_t key)
{
    const fy_entry *entry = fy_table_find(table, key);
    return entry ? atomic_load_explicit(&entry->cells, memory_order_acquire) : NULL;
}

/* It stays readable when the directory outgrows it, but lacks what is added after that. */
static inline const fy_table *fy_directory_table(const fy_directory *directory)
{
    return atomic_load_explicit(&directory->table, memory_order_acquire);
}

ferry_status fy_directory_init(fy_directory *directory, fy_arena *arena);

/* Returns the key's leaf: `cells`, unless another thread came first. NULL if memory ran out. */
fy_cell *fy_directory_add(fy_directory *directory, uint64_t key, fy_cell *cells);

#endif
