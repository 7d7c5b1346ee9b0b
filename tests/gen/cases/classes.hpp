/* Nothing here needs more than a likely guess. */
#include <array>
#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include <ferry.hpp>

namespace geo
{

struct point {
    float x, y, z;
};
struct owner {
    std::vector<point> points;
    std::string name;
    std::unique_ptr<owner> next;
};
template <class T> struct box {
    T value;
};

class precise
{
    double x = 0;
};

template <class T, int Alignment = 4> struct slice {
    T *items;
    int item_count;
};

struct tag {
};
struct named : tag {
    const char *name;
};
struct mesh : named {
    slice<point> points;
    std::vector<mesh *> children;
    std::unique_ptr<float[]> weights;
    int weight_count;
    std::chrono::seconds age;
    FILE *log;

    struct part {
        mesh *parent;
    };
};

class own
{
    int *secret = nullptr;
    friend void describe(ferry::walk &w, own &self)
    {
        w.one(self.secret);
    }
};

enum class kind { number, label };
struct token {
    kind is;
    union {
        long number;
        char *label;
    };
};

} // namespace geo

template <class T> struct cell {
    T value;
    cell *left, *right;
};
struct index {
    cell<float> *root;
};

struct shape {
    virtual ~shape() = default;
    std::vector<int> marks;
};
struct disc : shape {
    geo::mesh *mesh;
};
