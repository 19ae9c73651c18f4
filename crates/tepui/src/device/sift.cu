// The sieve on tensor cores. `gpu.rs` defines what it takes and returns; `scripts/kernel.py` compiles it.
//
// A block of threads takes a quarter of a tile. Products of the first digits rule out nearly all pairs. If
// many are left, products of both digits thin them out. Each pair that remains is then bounded on its own.

typedef unsigned int u32;
typedef unsigned short u16;

constexpr int SIDE = 128;        // The rows, and the columns, of a quarter. Also the threads.
constexpr int STEP = 64;         // The coordinates that one stage of the pipeline holds.
constexpr int STAGES = 4;
constexpr int STAGE_BYTES = 2 * SIDE * STEP;
constexpr int HEADER = 64;
constexpr u32 FEW = 256;         // Up to here, single pairs cost less than four more products of the quarter.
constexpr u32 MOST = 4096;       // Beyond here, the quarter goes back to the host.
constexpr u32 NONE = 0xffffffffu, CROWDED = 0xffffffffu, AGAIN = 0xfffffffeu;
constexpr float MARGIN = 2e-6f;

struct __align__(16) Digits { float scale, length, residual, slack; };
struct __align__(16) Slot { u32 record; float radius, floor, shrink; };
struct __align__(16) Tile { u32 rows, columns; float radius; u32 quarters; };
struct Found { u16 row, column; float near, far; };
struct Report { u32 quarter, start, count; };
struct Counts { u32 found, reports; };

// What the block knows of its rows, which come first, and of its columns.
struct Members {
    const char *records[2 * SIDE];
    Digits digits[2 * SIDE][2];
    float reaches[2 * SIDE];
};

// What takes the pipeline's place once the products are done.
struct Survivors {
    u16 pairs[MOST];
    Found found[MOST];
};
static_assert(sizeof(Survivors) <= STAGES * STAGE_BYTES, "the survivors must fit in the pipeline");

// A warp holds 64 x 64 products: 4 x 8 fragments of 16 x 8, of which each thread has four values.
typedef int Products[4][8][4];

__device__ __forceinline__ u32 shared_address(const void *pointer) {
    return (u32)__cvta_generic_to_shared(pointer);
}

__device__ __forceinline__ void copy_later(u32 to, const char *from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(__cvta_generic_to_global(from)) : "memory");
}

// Where 16 bytes of a member lie in a stage. The shuffle spreads any eight rows over all banks.
__device__ __forceinline__ u32 staged(int member, int piece) {
    return member * STEP + ((piece ^ ((member >> 1) & 3)) << 4);
}

__device__ __forceinline__ void load_fragments(u32 (&to)[4], u32 from) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(from) : "memory");
}

__device__ __forceinline__ void multiply_add(int (&c)[4], const u32 (&a)[4], u32 b0, u32 b1) {
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// Adds the products of one digit of the rows with one of the columns, each given by its offset in a record.
__device__ __forceinline__ void multiply(Products &products, const Members &members, u32 pipeline, int depth,
                                         int row_digit, int column_digit) {
    const int thread = threadIdx.x, lane = thread & 31, steps = depth / STEP;
    const char *sources[8];
#pragma unroll
    for (int i = 0; i < 8; i++)
        sources[i] = members.records[(thread >> 2) + 32 * i] + (i < 4 ? row_digit : column_digit) + 16 * (thread & 3);
    auto fetch = [&](int step) {
        if (step < steps) {
            const u32 to = pipeline + (step % STAGES) * STAGE_BYTES + staged(thread >> 2, thread & 3);
#pragma unroll
            for (int i = 0; i < 8; i++) copy_later(to + 32 * i * STEP, sources[i] + step * STEP);
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
#pragma unroll
    for (int step = 0; step < STAGES - 1; step++) fetch(step);

    const int row = (thread & 64) + (lane & 15), column = SIDE + 2 * (thread & 32) + (lane & 7) + (lane >> 4 << 3);
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        __syncthreads();
        const u32 stage = pipeline + (step % STAGES) * STAGE_BYTES;
        u32 a[2][4][4], b[2][4][4];
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int i = 0; i < 4; i++) {
                load_fragments(a[half][i], stage + staged(row, 2 * half + (lane >> 4)) + 16 * i * STEP);
                load_fragments(b[half][i], stage + staged(column, 2 * half + ((lane >> 3) & 1)) + 16 * i * STEP);
            }
        fetch(step + STAGES - 1);
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int m = 0; m < 4; m++)
#pragma unroll
                for (int n = 0; n < 8; n++)
                    multiply_add(products[m][n], a[half][m], b[half][n / 2][2 * (n % 2)], b[half][n / 2][2 * (n % 2) + 1]);
    }
    __syncthreads();
}

// Brings a sum of products to the place of the next higher digit.
__device__ __forceinline__ int carry(int sum) { return (sum + 128) >> 8; }

// No more than the squared distance between the two codes.
__device__ __forceinline__ float estimate(int product, const Digits &row, const Digits &column) {
    return fmaf((float)product * column.scale, -2.0f * row.scale, column.length + row.length);
}

// The square keeps its sign, so that a radius of minus infinity lets nothing pass.
__device__ __forceinline__ bool passes(float estimate, float radius) { return estimate <= radius * fabsf(radius); }

// The row and the column of the quarter that a thread's `products[m][bit / 4][bit % 4]` belongs to.
__device__ __forceinline__ int row_of(int m, int bit) {
    return (threadIdx.x & 64) + 16 * m + 4 * (bit & 2) + ((threadIdx.x & 31) >> 2);
}
__device__ __forceinline__ int column_of(int bit) {
    return 2 * (threadIdx.x & 32) + 2 * (bit & 28) + 2 * (threadIdx.x & 3) + (bit & 1);
}

// Sets a bit for each of the thread's products that cannot rule its pair out.
__device__ __forceinline__ void compare(u32 (&masks)[4], const Products &products, const Members &members, int tier,
                                        int n_rows, int n_columns) {
    u32 real_columns = 0;
#pragma unroll
    for (int bit = 0; bit < 32; bit++) real_columns |= (u32)(column_of(bit) < n_columns) << bit;
#pragma unroll
    for (int m = 0; m < 4; m++) {
        u32 mask = 0;
#pragma unroll
        for (int bit = 0; bit < 32; bit++) {
            const int row = row_of(m, bit), column = SIDE + column_of(bit);
            const Digits own = members.digits[row][tier], other = members.digits[column][tier];
            const float radius = fmaxf(members.reaches[row], members.reaches[column]) + (own.residual + other.residual);
            if (passes(estimate(products[m][bit / 4][bit % 4], own, other), radius)) mask |= 1u << bit;
        }
        const u32 real_rows = (row_of(m, 0) < n_rows ? 0x33333333u : 0) | (row_of(m, 2) < n_rows ? 0xccccccccu : 0);
        masks[m] = mask & real_columns & real_rows;
    }
}

__device__ __forceinline__ int dot(int a, int b, int sum) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

__device__ __forceinline__ int dot(int4 a, int4 b, int sum) {
    return dot(a.x, b.x, dot(a.y, b.y, dot(a.z, b.z, dot(a.w, b.w, sum))));
}

// The product of two whole codes, in units of their first digits. Eight neighbouring threads share the work.
__device__ __forceinline__ int whole_product(const char *row, const char *column, int depth) {
    int high = 0, middle = 0, low = 0;
#pragma unroll 3
    for (int at = HEADER + 16 * (threadIdx.x & 7); at < HEADER + depth; at += 128) {
        const int4 a = __ldg((const int4 *)(row + at)), a_low = __ldg((const int4 *)(row + at + depth));
        const int4 b = __ldg((const int4 *)(column + at)), b_low = __ldg((const int4 *)(column + at + depth));
        high = dot(a, b, high), middle = dot(a, b_low, dot(a_low, b, middle)), low = dot(a_low, b_low, low);
    }
#pragma unroll
    for (int partner = 1; partner < 8; partner *= 2) {
        high += __shfl_xor_sync(~0u, high, partner);
        middle += __shfl_xor_sync(~0u, middle, partner);
        low += __shfl_xor_sync(~0u, low, partner);
    }
    return high + carry(middle + carry(low));
}

extern "C" __global__ void __launch_bounds__(SIDE, 2)
sift(const char *row_records, const Slot *row_slots, const char *column_records, const Slot *column_slots,
     const Tile *tiles, int depth, u32 capacity, Found *found, Report *reports, Counts *counts) {
    extern __shared__ __align__(128) char pipeline[];
    __shared__ Members members;
    __shared__ u32 passed[2], kept, start, full;

    const int thread = threadIdx.x, quarter = blockIdx.x & 3, first[2] = {quarter / 2 * SIDE, quarter % 2 * SIDE};
    const Tile tile = tiles[blockIdx.x >> 2];
    if (!(tile.quarters >> quarter & 1)) return;
    auto report = [&](u32 start, u32 count) {
        if (thread == 0) reports[atomicAdd(&counts->reports, 1)] = Report{blockIdx.x, start, count};
    };
    const Slot slots[2] = {row_slots[(size_t)tile.rows * 2 * SIDE + first[0] + thread],
                           column_slots[(size_t)tile.columns * 2 * SIDE + first[1] + thread]};
    if (thread == 0) passed[0] = passed[1] = kept = 0, full = *(volatile u32 *)&counts->found > capacity;
    const float nowhere = __int_as_float(0xff800000);
    bool wanted = false;
#pragma unroll
    for (int side = 0; side < 2; side++) {
        const Slot slot = slots[side];
        const int member = side * SIDE + thread;
        const float radius = side == 0 ? fmaxf(slot.radius, tile.radius) : slot.radius;
        const bool reaches = slot.record != NONE && radius >= slot.floor;
        // Padding reads the first record, and is masked out later.
        const size_t record = slot.record == NONE ? 0 : slot.record;
        members.records[member] = (side == 0 ? row_records : column_records) + record * (HEADER + 2 * depth);
        members.reaches[member] = reaches ? radius * slot.shrink : nowhere;
        wanted |= reaches;
    }
    const int n_rows = __syncthreads_count(slots[0].record != NONE), n_columns = __syncthreads_count(slots[1].record != NONE);
    if (!__syncthreads_or(wanted) || n_rows == 0 || n_columns == 0) return;
    if (full) return report(0, AGAIN);
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const int member = i / 2 * SIDE + thread;
        copy_later(shared_address(&members.digits[member][i % 2]), members.records[member] + i % 2 * sizeof(Digits));
    }

    // Round 0 is the first digits. Rounds 1 to 4 are Horner's rule, from the product of the last digits up.
    Products products;
    u32 masks[4], place, count;
#pragma unroll 1
    for (int round = 0;; round++) {
        if (round != 3)
#pragma unroll
            for (int i = 0; i < 128; i++) {
                int &product = products[i / 32][i / 4 % 8][i % 4];
                product = round < 2 ? 0 : carry(product);
            }
        multiply(products, members, shared_address(pipeline), depth, HEADER + (round == 1 || round == 2 ? depth : 0),
                 HEADER + (round == 1 || round == 3 ? depth : 0));
        if (round % 4 != 0) continue;
        compare(masks, products, members, round / 4, n_rows, n_columns);
        const u32 own = __popc(masks[0]) + __popc(masks[1]) + __popc(masks[2]) + __popc(masks[3]);
        place = own ? atomicAdd(&passed[round / 4], own) : 0;
        __syncthreads();
        count = passed[round / 4];
        if (count <= FEW || round == 4) break;
    }
    if (count == 0) return;
    if (count > MOST) return report(0, CROWDED);

    Survivors &survivors = *(Survivors *)pipeline;
#pragma unroll
    for (int m = 0; m < 4; m++)
        for (u32 mask = masks[m]; mask; mask &= mask - 1)
            survivors.pairs[place++] = row_of(m, __ffs(mask) - 1) * SIDE + column_of(__ffs(mask) - 1);
    __syncthreads();
    for (u32 base = thread / 32 * 4; base < count; base += SIDE / 8) {
        const u32 at = base + thread % 32 / 8, pair = survivors.pairs[min(at, count - 1)];
        const int row = pair / SIDE, column = SIDE + pair % SIDE;
        const Digits own = members.digits[row][1], other = members.digits[column][1];
        const float least = estimate(whole_product(members.records[row], members.records[column], depth), own, other);
        const float residual = own.residual + other.residual;
        if (thread % 8 == 0 && at < count && passes(least, fmaxf(members.reaches[row], members.reaches[column]) + residual))
            survivors.found[atomicAdd(&kept, 1)] = Found{
                (u16)(first[0] + row), (u16)(first[1] + column - SIDE),
                fmaxf(sqrtf(fmaxf(least, 0)) * (1 - MARGIN) - residual * (1 + MARGIN), 0),
                (sqrtf(fmaxf(least + (own.slack + other.slack), 0)) + residual) * (1 + MARGIN)};
    }
    __syncthreads();
    if (kept == 0) return;
    if (thread == 0) start = atomicAdd(&counts->found, kept);
    __syncthreads();
    if (start + kept > capacity) return report(0, AGAIN);
    for (u32 word = thread; word < 3 * kept; word += SIDE) ((u32 *)(found + start))[word] = ((u32 *)survivors.found)[word];
    report(start, kept);
}
