// A ray tracer whose scene is built on the host, of virtual shapes and materials under a tree of
// boxes, and sent by one call. The host then renders it too, and the two pictures must be the same.
// usage: ray_tracer [FILE.ppm [WIDTH [SAMPLES]]]
#include "kernel.h"
#include "shapes.hpp"

#include <algorithm>
#include <fstream>

// ---- The scene. These are aggregates, and need no description. ----------------------------------

struct bvh {
    box bounds;
    std::unique_ptr<bvh> left, right;
    std::shared_ptr<shape> leaf;
};

using pixel = std::array<unsigned char, 3>;

struct scene {
    std::vector<std::shared_ptr<shape>> shapes;
    std::unique_ptr<bvh> tree;
    size_t width, height, samples;
    std::vector<pixel> pixels;
};

// ---- Rendering, on either side ------------------------------------------------------------------

SHARED hit nearest_hit(const scene &world, const ray &path)
{
    hit nearest{INFINITY, {}, {}, nullptr};
    const bvh *waiting[32] = {ferry::get(world.tree)};
    for (int depth = 1; depth > 0;) {
        const bvh &node = *waiting[--depth];
        if (!meets(path, node.bounds, nearest.distance))
            continue;
        if (const shape *leaf = ferry::get(node.leaf)) {
            leaf->intersect(path, nearest);
        } else {
            waiting[depth++] = ferry::get(node.left);
            waiting[depth++] = ferry::get(node.right);
        }
    }
    return nearest;
}

SHARED vec3 sky(vec3 direction)
{
    const bool is_sun = dot(direction, unit({-0.6F, 0.7F, 0.3F})) > 0.88F;
    return is_sun ? vec3{4.2F, 3.7F, 2.9F}
                  : vec3{0.55F, 0.6F, 0.68F} - vec3{0.45F, 0.35F, 0.1F} * direction.y;
}

SHARED vec3 light_along(const scene &world, ray path, dice &rolls)
{
    vec3 left{1, 1, 1};
    for (int bounce = 0; bounce < 12; bounce++) {
        const hit at = nearest_hit(world, path);
        if (!at.look)
            return left * sky(path.direction);
        left = left * at.look->scatter(at, path.direction, rolls);
        path.origin = at.point;
    }
    return {};
}

SHARED unsigned char brightness(float light)
{
    return static_cast<unsigned char>(255 * sqrtf(fminf(light, 1)));
}

KERNEL(render, scene, world, i)
{
    const vec3 eye{0, 4, 11}, ahead = unit(vec3{0, 0.3F, 0} - eye);
    const vec3 right = unit(cross(ahead, {0, 1, 0})), down = cross(ahead, right);
    const size_t row = i / world->width, column = i % world->width;
    const auto width = static_cast<float>(world->width), height = static_cast<float>(world->height);

    dice rolls(i);
    vec3 sum{};
    for (size_t sample = 0; sample < world->samples; sample++) {
        const float x = (static_cast<float>(column) + rolls.fraction() - width / 2) / width;
        const float y = (static_cast<float>(row) + rolls.fraction() - height / 2) / width;
        sum = sum + light_along(*world, {eye, unit(ahead * 1.15F + right * x + down * y)}, rolls);
    }
    const vec3 mean = sum * (1 / static_cast<float>(world->samples));
    const auto channels = ferry::view(ferry::view(world->pixels)[i]);
    channels[0] = brightness(mean.x);
    channels[1] = brightness(mean.y);
    channels[2] = brightness(mean.z);
}

// ---- Building, on the host ----------------------------------------------------------------------

using shape_iterator = std::vector<std::shared_ptr<shape>>::iterator;

// NOLINTNEXTLINE(misc-no-recursion): each call halves the shapes
static std::unique_ptr<bvh> build_tree(shape_iterator first, shape_iterator last, bool along_x)
{
    if (last - first == 1)
        return std::make_unique<bvh>(bvh{(*first)->bounds(), nullptr, nullptr, *first});
    const auto middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, [along_x](const auto &a, const auto &b) {
        const vec3 gap = b->bounds().low - a->bounds().low;
        return (along_x ? gap.x : gap.z) > 0;
    });
    auto left = build_tree(first, middle, !along_x), right = build_tree(middle, last, !along_x);
    return std::make_unique<bvh>(
        bvh{around(left->bounds, right->bounds), std::move(left), std::move(right), nullptr});
}

static std::shared_ptr<shape> pyramid(vec3 foot, float reach, float height,
                                      std::shared_ptr<material> look)
{
    const vec3 top = foot + vec3{0, height, 0};
    const vec3 east = foot + vec3{reach, 0, 0}, north = foot - vec3{0, 0, reach};
    const vec3 west = foot - vec3{reach, 0, 0}, south = foot + vec3{0, 0, reach};
    return std::make_shared<mesh>(
        std::vector<triangle>{
            {east, north, top}, {north, west, top}, {west, south, top}, {south, east, top}},
        std::move(look));
}

static scene build_scene(size_t width, size_t samples)
{
    const auto paint = [](vec3 colour) { return std::make_shared<matte>(std::vector{colour}); };
    const std::shared_ptr<material> clear = std::make_shared<glass>(),
                                    steel = std::make_shared<metal>(vec3{0.85F, 0.87F, 0.9F}, 0.0F),
                                    gold = std::make_shared<metal>(vec3{0.95F, 0.7F, 0.25F}, 0.15F),
                                    coral = paint({0.85F, 0.18F, 0.1F}),
                                    teal = paint({0.03F, 0.45F, 0.5F}),
                                    navy = paint({0.05F, 0.12F, 0.4F}),
                                    tiles = std::make_shared<matte>(std::vector<vec3>{
                                        {0.62F, 0.62F, 0.6F}, {0.38F, 0.4F, 0.43F}});
    scene world{{}, nullptr, width, width / 2, samples, {}};
    world.pixels.resize(world.width * world.height);
    world.shapes = {std::make_shared<mesh>(
                        std::vector<triangle>{{{-200, 0, 50}, {200, 0, 50}, {0, 0, -300}}}, tiles),
                    std::make_shared<sphere>(vec3{0, 1.2F, -0.5F}, 1.2F, steel),
                    std::make_shared<sphere>(vec3{-2.2F, 0.9F, 0.8F}, 0.9F, clear),
                    pyramid({2.3F, 0, 0.5F}, 1.1F, 2, coral)};

    // Small shapes in a spiral, a golden angle apart.
    const std::shared_ptr<material> looks[] = {teal, gold, navy, clear, coral, steel, teal};
    for (int i = 0; i < 400; i++) {
        const float angle = 2.39996F * static_cast<float>(i),
                    away = sqrtf(14 + 0.3F * static_cast<float>(i));
        const vec3 foot{away * cosf(angle), 0, away * sinf(angle)};
        if (i % 4 == 0)
            world.shapes.push_back(pyramid(foot, 0.3F, 0.5F, looks[i % 7]));
        else
            world.shapes.push_back(
                std::make_shared<sphere>(foot + vec3{0, 0.22F, 0}, 0.22F, looks[i % 7]));
    }
    world.tree = build_tree(world.shapes.begin(), world.shapes.end(), true);
    return world;
}

static void write_picture(const scene &world, const char *path)
{
    std::ofstream file(path, std::ios::binary);
    file << "P6\n" << world.width << ' ' << world.height << "\n255\n";
    file.write(reinterpret_cast<const char *>(world.pixels.data()),
               static_cast<std::streamsize>(world.pixels.size() * sizeof(pixel)));
    file.close();
    require(file.good(), "the picture cannot be written");
}

static size_t parse_count(const char *text)
{
    char *end = nullptr;
    const long count = strtol(text, &end, 10);
    require(!*end && count >= 2 && count <= 16384, "WIDTH and SAMPLES are numbers from 2 to 16384");
    return static_cast<size_t>(count);
}

int main(int argc, char **argv)
try {
    const char *path = argc > 1 ? argv[1] : "picture.ppm";
    scene world =
        build_scene(argc > 2 ? parse_count(argv[2]) : 400, argc > 3 ? parse_count(argv[3]) : 16);
    const ferry::device gpu(open_example_device());

    auto mirror = ferry::send(gpu, world);
    LAUNCH(gpu.get(), render, mirror.root(), world.pixels.size());
    mirror.pull();

    write_picture(world, path);
    printf("Sent %zu shapes, and wrote %s.\n", world.shapes.size(), path);

    const std::vector<pixel> from_device = world.pixels;
    LAUNCH(nullptr, render, &world, world.pixels.size());
    require(world.pixels == from_device, "the host's render differs");
    printf("All %zu pixels match the host's render.\n", from_device.size());
    return EXIT_SUCCESS;
} catch (const std::exception &failure) {
    require(false, failure.what());
}
