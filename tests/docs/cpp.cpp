/* The C++ code in the README and docs/cpp.md. */
#include "recipe.h"

#include <ferry.hpp>
#include <map>

#ifndef __CUDACC__
#define __global__
#define __host__
#define __device__
#endif

#include "README.ferry-2.inc"
#include "cpp.c.inc"
#include "cpp.describing-a-class-2.inc"
#include "cpp.describing-a-class-3.inc"
#include "cpp.describing-a-class.inc"
#include "cpp.virtual-functions.inc"

static void send_model(const ferry::device &device)
{
    model scene{{{"lid", {2}, std::make_shared<material>(material{1})}}, {}};
#ifdef __CUDACC__
    if (!is_gpu(device.get())) /* its launch is a real one */
        return;
#endif
    polish_on(device, scene);
    EXPECT(scene.parts[0].look->shine == 3);

    album all{{{"overture", {4}}}};
    fade_on(device, all);
    EXPECT(all.songs[0].samples[0] == 2);
}

struct pieces {
    series<point> sums;
    run work;
    std::unique_ptr<shape> outline;
};

KERNEL(combine, pieces, all, i)
{
    const run &work = all->work;
    ferry::view(all->work.answers)[i] =
        ferry::view(work.mesh)[i] + work.queries[i] + ferry::get(all->outline)->area();
    all->sums.peak = ferry::view(all->sums.inputs)[0]->values + 1;
}

static void send_pieces(const ferry::device &device)
{
    std::vector<point> points(2);
    std::vector<float> queries{2};
    auto outline = std::make_unique<strip>();
    outline->widths = {4};
    pieces all{{}, {{1}, {0}, 0, queries.data(), 1}, std::move(outline)};
    all.sums.values = points.data();
    all.sums.count = points.size();
    all.sums.inputs = {&all.sums};

    auto mirror = ferry::send(device, all);
    LAUNCH(device.get(), combine, mirror.root(), 1);
    mirror.pull();
    EXPECT(all.work.answers[0] == 7 && all.sums.peak == &points[1] && all.sums.peak->sum() == 0);
}

int main()
try {
    const ferry::device device(open_example_device());
    send_model(device);
    send_pieces(device);
    return 0;
} catch (const std::exception &failure) {
    require(false, failure.what());
}
