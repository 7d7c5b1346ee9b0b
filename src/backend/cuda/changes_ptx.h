/* The kernels of changes.c, in PTX, which the driver compiles for the card. Every parameter is 64
 * bits wide, and `records` is a list's address past its header. */
#ifndef FY_CUDA_CHANGES_PTX_H
#define FY_CUDA_CHANGES_PTX_H

#include <stdint.h>

#if UINTPTR_MAX > UINT32_MAX
#define PTX_ADDRESS_SIZE "64"
#else
#define PTX_ADDRESS_SIZE "32"
#endif

/* clang-format off */

/* A warp takes one group of 4 KiB, as 16 rows with a word for each lane. The whole group stays in
 * registers, so that all loads are in flight at once and memory is read only once. */
#define PTX_EACH_ROW(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

/* A row past the image's end counts as unchanged. */
#define PTX_LOAD_ROW(row)                                     \
    "mov.u64 now" #row ", 0;\n"                               \
    "mov.u64 was" #row ", 0;\n"                               \
    "setp.gt.s64 p, left, 256*" #row ";\n"                    \
    "@p ld.global.u64 now" #row ", [image+256*" #row "];\n"   \
    "@p ld.global.u64 was" #row ", [twin+256*" #row "];\n"

#define PTX_COUNT_ROW(row)                                    \
    "setp.ne.u64 p, now" #row ", was" #row ";\n"              \
    "vote.sync.ballot.b32 changed" #row ", p, -1;\n"          \
    "popc.b32 n, changed" #row ";\n"                          \
    "add.u32 total, total, n;\n"

/* A lane's record follows those of the lanes below it. */
#define PTX_RECORD_ROW(row)                                   \
    "and.b32 n, changed" #row ", below;\n"                    \
    "popc.b32 n, n;\n"                                        \
    "mad.wide.u32 record, n, 24, records;\n"                  \
    "add.u64 wide, offset, 256*" #row ";\n"                   \
    "setp.ne.u64 p, now" #row ", was" #row ";\n"              \
    "@p st.global.u64 [record], wide;\n"                      \
    "@p st.global.u64 [record+8], was" #row ";\n"             \
    "@p st.global.u64 [record+16], now" #row ";\n"            \
    "popc.b32 n, changed" #row ";\n"                          \
    "mad.wide.u32 records, n, 24, records;\n"

#define PTX_THREAD_NUMBER                                     \
    ".reg .u32 block, width, within;\n"                       \
    "mov.u32 block, %ctaid.x;\n"                              \
    "mov.u32 width, %ntid.x;\n"                               \
    "mov.u32 within, %tid.x;\n"                               \
    "cvt.u64.u32 thread, within;\n"                           \
    "mad.wide.u32 thread, block, width, thread;\n"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverlength-strings"
static const char changes_ptx[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size " PTX_ADDRESS_SIZE "\n"

    ".visible .entry ferry_find_changes(.param .u64 image_, .param .u64 twin_,\n"
    "    .param .u64 size_, .param .u64 count_, .param .u64 records_, .param .u64 capacity_)\n"
    "{\n"
    ".reg .pred p;\n"
    ".reg .b32 lane, below, n, total, low, high, changed<16>;\n"
    ".reg .b64 thread, offset, left, image, twin, count, records, capacity;\n"
    ".reg .b64 place, record, wide, now<16>, was<16>;\n"
    PTX_THREAD_NUMBER
    "mov.u32 lane, %laneid;\n"
    "shr.u64 offset, thread, 5;\n"
    "shl.b64 offset, offset, 12;\n"
    "mad.wide.u32 offset, lane, 8, offset;\n" /* of this lane's word in row 0 */
    "ld.param.u64 left, [size_];\n"
    "ld.param.u64 image, [image_];\n"
    "ld.param.u64 twin, [twin_];\n"
    "sub.s64 left, left, offset;\n"
    "add.u64 image, image, offset;\n"
    "add.u64 twin, twin, offset;\n"
    PTX_EACH_ROW(PTX_LOAD_ROW)
    "mov.u32 total, 0;\n"
    PTX_EACH_ROW(PTX_COUNT_ROW)
    "setp.eq.u32 p, total, 0;\n"
    "@p ret;\n"

    /* Lane 0 reserves the group's place in the list, and tells the others. */
    "ld.param.u64 count, [count_];\n"
    "cvt.u64.u32 wide, total;\n"
    "mov.u64 place, 0;\n"
    "setp.eq.u32 p, lane, 0;\n"
    "@p atom.global.add.u64 place, [count], wide;\n"
    "mov.b64 {low, high}, place;\n"
    "shfl.sync.idx.b32 low, low, 0, 31, -1;\n"
    "shfl.sync.idx.b32 high, high, 0, 31, -1;\n"
    "mov.b64 place, {low, high};\n"
    "ld.param.u64 capacity, [capacity_];\n"
    "add.u64 wide, place, wide;\n"
    "setp.gt.u64 p, wide, capacity;\n"
    "@p ret;\n"

    "ld.param.u64 records, [records_];\n"
    "mad.lo.u64 records, place, 24, records;\n"
    "mov.u32 below, %lanemask_lt;\n"
    PTX_EACH_ROW(PTX_RECORD_ROW)
    "}\n"

    ".visible .entry ferry_accept_changes(.param .u64 twin_, .param .u64 records_,\n"
    "    .param .u64 count_)\n"
    "{\n"
    ".reg .pred p;\n"
    ".reg .b64 thread, twin, record, count, offset, now;\n"
    PTX_THREAD_NUMBER
    "ld.param.u64 count, [count_];\n"
    "setp.ge.u64 p, thread, count;\n"
    "@p ret;\n"
    "ld.param.u64 record, [records_];\n"
    "ld.param.u64 twin, [twin_];\n"
    "mad.lo.u64 record, thread, 24, record;\n"
    "ld.global.u64 offset, [record];\n"
    "ld.global.u64 now, [record+16];\n"
    "add.u64 twin, twin, offset;\n"
    "st.global.u64 [twin], now;\n"
    "}\n";
#pragma GCC diagnostic pop

/* clang-format on */

#endif
