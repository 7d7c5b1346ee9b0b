#include "mirror/directory.h"

#include "os/error.h"

enum {
    FIRST_BITS = 6,
    GROWTH_BITS = 2,
    /* A growing thread puts this in the old table's empty entries, so no insertion is lost. */
    SEALED = 1,
    /* One counter for all insertions would be a queue for all threads, so a large table judges its
     * load by this fraction of itself. */
    SAMPLE = 16,
    SAMPLED_FROM = 1024
};

static fy_table *new_table(fy_arena *arena, unsigned bits)
{
    const size_t size = sizeof(fy_table) + (sizeof(fy_entry) << bits);
    fy_table *table = fy_arena_take(arena, 1, size);
    if (table) {
        memset(table, 0, size);
        table->mask = ((size_t)1 << bits) - 1;
        table->shift = 64 - bits;
    }
    return table;
}

ferry_status fy_directory_init(fy_directory *directory, fy_arena *arena)
{
    directory->arena = arena;
    atomic_init(&directory->growing, false);
    atomic_init(&directory->table, new_table(arena, FIRST_BITS));
    return directory->table ? FERRY_OK : FERRY_ERROR_HOST_MEMORY;
}

const fy_entry *fy_table_search(const fy_table *table, uint64_t key, size_t home)
{
    for (size_t tries = 0; tries <= table->mask; tries++) {
        const fy_entry *entry = &table->entries[(home + tries) & table->mask];
        const uint64_t found = atomic_load_explicit(&entry->key, memory_order_relaxed);
        if (found == key)
            return entry;
        if (found <= SEALED)
            break;
    }
    return NULL;
}

/* An entry's key is set a moment before its leaf. */
static fy_cell *await_cells(const fy_entry *entry)
{
    fy_cell *cells = NULL;
    for (unsigned rounds = 0; !(cells = atomic_load_explicit(&entry->cells, memory_order_acquire));)
        fy_back_off(&rounds);
    return cells;
}

static void count_insertion(fy_table *table, size_t index)
{
    if (table->mask < SAMPLED_FROM)
        atomic_fetch_add_explicit(&table->load, 1, memory_order_relaxed);
    else if (index <= table->mask / SAMPLE)
        atomic_fetch_add_explicit(&table->load, SAMPLE, memory_order_relaxed);
}

/* NULL if the table is sealed or full. */
static fy_cell *insert(fy_table *table, uint64_t key, fy_cell *cells)
{
    size_t index = fy_table_home(table, key);
    for (size_t tries = 0; tries <= table->mask; tries++, index = (index + 1) & table->mask) {
        fy_entry *entry = &table->entries[index];
        uint64_t found = atomic_load_explicit(&entry->key, memory_order_relaxed);
        if (found == 0 && atomic_compare_exchange_strong(&entry->key, &found, key)) {
            atomic_store_explicit(&entry->cells, cells, memory_order_release);
            count_insertion(table, index);
            return cells;
        }
        if (found == key)
            return await_cells(entry);
        if (found == SEALED)
            break;
    }
    return NULL;
}

static void move_entries(fy_table *to, fy_table *from)
{
    for (fy_entry *entry = from->entries; entry <= from->entries + from->mask; entry++) {
        uint64_t key = atomic_load_explicit(&entry->key, memory_order_relaxed);
        if (key != 0 || !atomic_compare_exchange_strong(&entry->key, &key, SEALED))
            insert(to, key, await_cells(entry));
    }
}

/* The old table stays in the arena for threads that are still reading it. */
static bool grow(fy_directory *directory, fy_table *old)
{
    fy_spin_lock(&directory->growing);
    fy_table *table = atomic_load(&directory->table);
    if (table == old && (table = new_table(directory->arena, 64 - old->shift + GROWTH_BITS))) {
        move_entries(table, old);
        atomic_store(&directory->table, table);
    }
    fy_spin_unlock(&directory->growing);
    return table != NULL;
}

fy_cell *fy_directory_add(fy_directory *directory, uint64_t key, fy_cell *cells)
{
    for (;;) {
        fy_table *table = atomic_load_explicit(&directory->table, memory_order_acquire);
        const bool roomy =
            atomic_load_explicit(&table->load, memory_order_relaxed) <= table->mask / 2;
        fy_cell *found = roomy ? insert(table, key, cells) : NULL;
        if (found || !grow(directory, table))
            return found;
    }
}
