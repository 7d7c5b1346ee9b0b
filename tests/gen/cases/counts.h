struct graph {
    int *node_ids, *edge_ids;
    int length_node_ids, length_edge_ids;
    int *n_rows, *rows;
    int max_rows, length_n_rows, length_rows;
    int *m_indices, m_indexCount;
    void *file_data;
    unsigned file_size;
};

struct part {
    char *name;
};

struct machine {
    struct part *parts, *part, *chosen;
    int nparts;
    float *part_weights, *orphans;
    float *items;
    int item_size;
};

struct cell {
    struct part *facet;
    int num_facets;
};

struct columns {
    int n;
    float *x, *y;
};

struct doubtful {
    float *vertices;
    int vertex_count;
    int *slots, max_slots;
    void *unknown;
};
