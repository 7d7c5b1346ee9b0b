/* The simulation under MPI. Each rank sends the mesh once and runs its share of the steps, and MPI
 * adds up their tallies.
 *
 *     mpirun -n 4 ./mpi_simulation
 */
#include "ranks.h"
#include "simulation/model.h"

int main(int argc, char **argv)
{
    const struct place place = start_mpi(&argc, &argv);
    ferry_device *device = open_rank_device();
    struct world world = build_world();
    ferry_mirror *mirror = require_sent(ferry_send(device, &world, world));

    struct tally share = {{0}}, total = {{0}};
    int steps = 0;
    for (int step = place.rank; step < STEPS; step += place.ranks, steps++) {
        emit(&world, (uint32_t)step);
        require_ok(ferry_push(mirror));
        LAUNCH(device, transport, ferry_root(mirror), PARTICLES);
        require_ok(ferry_pull(mirror));
        add_up(&share, &world, 0, PARTICLES);
    }
    printf("Rank %d ran %d steps on %s.\n", place.rank, steps, ferry_device_name(device));
    require_ok(ferry_release(mirror));
    require_ok(ferry_close(device));

    MPI_Reduce(share.hops, total.hops, ZONES, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (place.rank == 0) {
        check_tally(&total, &world);
        print_tally(&total);
    }
    free_world(&world);
    MPI_Finalize();
    return 0;
}
