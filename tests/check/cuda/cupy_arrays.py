"""Uploads, kernels compiled on the spot, a stream and downloads. Exits 77 without CuPy."""

import sys

try:
    import cupy
    import numpy
except ImportError:
    sys.exit(77)


def compute() -> bool:
    values = numpy.arange(64 * 64, dtype=numpy.float32).reshape(64, 64) / 4096
    with cupy.cuda.Stream(non_blocking=True):
        on_device = cupy.asarray(values)
        sums = (on_device.T * 2).sum(axis=0).get()
    del on_device
    cupy.get_default_memory_pool().free_all_blocks()
    zeros = cupy.zeros(100).get()
    return bool(numpy.allclose(sums, (values.T * 2).sum(axis=0)) and not zeros.any())


if not cupy.is_available():
    sys.exit(77)
sys.exit(0 if compute() else 1)
