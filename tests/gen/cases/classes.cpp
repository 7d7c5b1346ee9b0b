// Sends with the drafts for classes.hpp, and reads the copies, which the cpu device allows.
#include "draft.hpp"

#include <cstdlib>
#include <cstring>

FERRY_DERIVED(shape, disc);

#define EXPECT(condition) ((condition) ? (void)0 : (std::puts("FAILED: " #condition), std::exit(1)))

int main()
{
    const ferry::device cpu("cpu");
    geo::point points[] = {{1, 2, 3}, {4, 5, 6}};
    geo::mesh child{}, parent{};
    parent.name = "parent";
    parent.points = {points, 2};
    parent.children = {&child};
    parent.weights.reset(new float[2]{7, 8});
    parent.weight_count = 2;
    parent.log = stderr;
    disc round;
    round.mesh = &parent;
    round.marks = {5};

    const auto mirror = ferry::send(cpu, round);
    EXPECT(mirror.root()->marks.data() != round.marks.data() && mirror.root()->marks[0] == 5);
    const geo::mesh &copy = *mirror.root()->mesh;
    EXPECT(&copy != &parent && copy.log == stderr);
    EXPECT(copy.name != parent.name && std::strcmp(copy.name, "parent") == 0);
    EXPECT(copy.points.items != points && copy.points.items[1].z == 6);
    EXPECT(copy.children[0] == mirror.on_device(&child));
    EXPECT(copy.weights != parent.weights && copy.weights[1] == 8);

    cell<float> leaf{9, nullptr, nullptr}, top{0, nullptr, &leaf};
    struct index tree = {&top};
    const auto sent = ferry::send(cpu, tree);
    EXPECT(sent.root()->root->right != &leaf && sent.root()->root->right->value == 9);
}
