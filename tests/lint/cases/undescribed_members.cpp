// expect: undescribed-pointer
// flags: -std=c++17
// A describe() names each member that is or holds a pointer. Plain members go without saying.
#include <array>
#include <cstdio>
#include <ferry.hpp>
#include <optional>
#include <string>
#include <vector>

struct range {
    float *begin, *end;
};

class mesh
{
    std::string name;
    std::vector<int> faces;
    std::array<float, 3> origin;
    std::optional<int> level;
    range points;
    FILE *log;

    void describe_rest(ferry::walk &w)
    {
        w.host_only(log);
    }

    friend void describe(ferry::walk &w, mesh &self)
    {
        w(self.name);
        w.constant([&] { w(self.faces); });
        w.many(self.points.begin, self.points.end - self.points.begin);
        w.inside(self.points.end);
        self.describe_rest(w);
    }
};

struct painted : mesh {
    std::vector<int> colours;
};

void describe(ferry::walk &w, painted &self)
{
    w(static_cast<mesh &>(self), self.colours);
}

struct elsewhere {
    float *items;
};

void describe_items(ferry::walk &w, elsewhere &self);

void describe(ferry::walk &w, elsewhere &self)
{
    describe_items(w, self);
}

struct shape {
    virtual ~shape() = default;
    std::string name;
};

struct strip : shape {
    std::vector<float> widths;
};

void describe(ferry::walk &w, strip &self)
{
    w(self.widths); // FERRY_DERIVED runs the base's description
}

struct ribbon : strip {
    std::vector<float> twists;
};

void describe(ferry::walk &w, ribbon &self)
{
    w(self.twists); // and that of a listed class in between
    for (const auto &[begin, end] : std::vector<range>()) // names with no type of their own
        (void)(end - begin);
}

struct counted {
    range all;
};

void describe(ferry::walk &w, counted &self) // <- here
{
    w.many(self.all.begin, self.all.end - self.all.begin);
#ifdef FIXED
    w.inside(self.all.end);
#endif
}

struct labelled : range {
    int label;
};

void describe(ferry::walk &w, labelled &self) // <- here
{
    w.one(self.begin);
    if (self.end) {
#ifdef FIXED
        w.inside(self.end);
#endif
    }
}

template <class T> class stack
{
    T *items;
    size_t count;
    std::vector<T> spare;

    friend void describe(ferry::walk &w, stack &self) // <- here
    {
        w.many(self.items, self.count);
#ifdef FIXED
        w(self.spare);
#endif
    }
};

template <class T> struct node {
    T value;
    node *left, *right;
};

template <class T> void describe(ferry::walk &w, node<T> &self) // <- here
{
    w(self.value);
    w.one(self.left);
#ifdef FIXED
    w.one(self.right);
#endif
}
