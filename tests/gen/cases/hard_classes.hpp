#include <functional>
#include <map>
#include <vector>

struct point {
    float x, y, z;
};
struct bound {
    point &to;
};

class hidden
{
    float *values;
    int value_count;
};

template <class T> struct list {
    struct node {
        node *next;
        T value;
    };
    node *head;
};

struct mixed {
    bound *link;
    std::map<int, int> table;
    std::vector<bool> flags;
    float *samples;
    int sample_count;
};
