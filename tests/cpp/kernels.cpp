// Containers and virtual functions in real kernels, on the device that EXAMPLE_DEVICE names.
#include "kernel.h"
#include "zoo.hpp"

#define EXPECT(condition) require(condition, "not true: " #condition)

struct row {
    std::string name;
    std::vector<int> values;
    std::array<int, 2> bounds;
    std::unique_ptr<int> bonus;
    std::optional<std::vector<int>> extra;
    int sum;
};
using table = std::vector<row>;

KERNEL(add_up, table, rows, i)
{
    row &mine = ferry::view(*rows)[i];
    mine.sum = ferry::view(mine.bounds)[1] + (ferry::get(mine.bonus) ? *ferry::get(mine.bonus) : 0);
    for (int &value : ferry::view(mine.values))
        mine.sum += value++;
    if (const auto *extra = ferry::get(mine.extra))
        mine.sum += ferry::view(*extra)[0];
    for (char &letter : ferry::view(mine.name))
        letter++;
}

#if __cplusplus >= 202002L
KERNEL(use_own_members, table, rows, i)
{
    row &mine = (*rows)[i];
    mine.sum = static_cast<int>(mine.name.size() + mine.values.size()) +
               (mine.name.empty() ? 0 : mine.name[0]);
    for (const int value : mine.values)
        mine.sum += value;
}
#endif

static void test_containers(const ferry::device &device)
{
    table rows(40);
    for (size_t i = 0; i < rows.size(); i++) {
        rows[i] = {std::string(i, 'a'), std::vector<int>(i, 1), {0, 100}, {}, {}, 0};
        if (i % 2)
            rows[i].bonus = std::make_unique<int>(1000);
        if (i % 3)
            rows[i].extra = {10000};
    }
    auto mirror = ferry::send(device, rows);
    LAUNCH(device.get(), add_up, mirror.root(), rows.size());
    mirror.pull();
    for (size_t i = 0; i < rows.size(); i++) {
        EXPECT(rows[i].sum == static_cast<int>(i) + 100 + (i % 2 ? 1000 : 0) + (i % 3 ? 10000 : 0));
        EXPECT(rows[i].name == std::string(i, 'b') && rows[i].values == std::vector<int>(i, 2));
    }
#if __cplusplus >= 202002L
    LAUNCH(device.get(), use_own_members, mirror.root(), rows.size());
    mirror.pull();
    for (size_t i = 0; i < rows.size(); i++)
        EXPECT(rows[i].sum == static_cast<int>(4 * i) + (i ? 'b' : 0));
#endif
}

struct survey {
    std::vector<std::shared_ptr<zoo::animal>> animals;
    std::vector<std::shared_ptr<zoo::machine>> machines;
    std::array<int, 3> legs, volts, letters;
};

KERNEL(ask, survey, all, i)
{
    const zoo::animal *animal = ferry::get(ferry::view(all->animals)[i]);
    ferry::view(all->legs)[i] = animal->legs();
    ferry::view(all->letters)[i] = static_cast<unsigned char>(animal->name()[0]);
    ferry::view(all->volts)[i] = ferry::get(ferry::view(all->machines)[i % 2])->volts();
}

static void test_virtual_calls(const ferry::device &device)
{
    const auto robot = std::make_shared<zoo::robot>("robot");
    const auto herd = std::make_shared<zoo::led_herd>("herd, whose name is not kept in its string");
    herd->members = {robot};
    survey all{{std::make_shared<zoo::bird>("bird"), robot, herd},
               {robot, std::make_shared<zoo::lamp>()},
               {},
               {},
               {}};
    auto mirror = ferry::send(device, all);
    for (const int limbs : {6, 8}) {
        robot->limbs = limbs;
        mirror.push();
        LAUNCH(device.get(), ask, mirror.root(), 3);
        mirror.pull();
        EXPECT((all.legs == std::array{2, limbs, 100} &&
                all.volts == std::array{2 * limbs, 230, 2 * limbs}));
        EXPECT((all.letters == std::array<int, 3>{'b', 'r', 'h'}));
        EXPECT(all.animals[1]->legs() == limbs && all.machines[0]->volts() == 2 * limbs);
    }
}

int main()
try {
    const ferry::device device(open_example_device());
    test_containers(device);
    test_virtual_calls(device);
    return EXIT_SUCCESS;
} catch (const std::exception &failure) {
    require(false, failure.what());
}
