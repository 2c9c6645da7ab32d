/* Every collective with random rank counts, counts and displacements, against sequential arithmetic. */
#include "hccl_fixture.h"

enum { ROUNDS = 66, MOST = 9000, GAP = 5, ROOM = MOST_RANKS * (MOST + GAP), UNTOUCHED = -1 };
enum { ALL_REDUCE, REDUCE, BROADCAST, SCATTER, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL, ALL_GATHER_V, REDUCE_SCATTER_V,
       ALL_TO_ALL_V, ALL_TO_ALL_VC, KINDS };

/* All ranks draw the same numbers, so each knows what the others do. */
typedef struct {
    uint64_t state;
    uint32_t size, root;
    int kind, round;
    bool in_place;
    /* counts[i][j] elements at sent_at[i][j] of rank i go to received_at[j][i] of rank j. */
    uint64_t counts[MOST_RANKS][MOST_RANKS], sent_at[MOST_RANKS][MOST_RANKS], received_at[MOST_RANKS][MOST_RANKS];
} plan;

static uint64_t below(plan *p, uint64_t limit) {
    p->state = p->state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (p->state >> 33) % limit;
}

static uint64_t some_count(plan *p) {
    const uint64_t limits[] = {2, 3, 100, 2100, MOST, MOST};
    return below(p, limits[below(p, 6)]);
}

/* Lays blocks out from a random one on, with gaps. */
static void scatter_blocks(plan *p, const uint64_t *counts, size_t pitch, uint64_t *places) {
    uint64_t next = 0;
    const uint64_t first = below(p, p->size);
    for (uint32_t step = 0; step < p->size; step++) {
        const uint64_t block = (first + step) % p->size;
        places[block] = next += below(p, GAP);
        next += counts[block * pitch];
    }
}

static void draw(plan *p) {
    const uint32_t n = p->size;
    const int kind = p->kind = p->round % KINDS;
    const uint64_t count = some_count(p);
    uint64_t uneven[MOST_RANKS], places[MOST_RANKS];
    p->root = (uint32_t)below(p, n);
    p->in_place = kind == BROADCAST || (kind <= REDUCE_SCATTER && kind != SCATTER && below(p, 2));
    for (uint32_t i = 0; i < n; i++) uneven[i] = some_count(p);
    scatter_blocks(p, uneven, 1, places);

    for (uint32_t i = 0; i < n; i++) {
        for (uint32_t j = 0; j < n; j++) {
            const bool silent = (kind == REDUCE && j != p->root) || ((kind == BROADCAST || kind == SCATTER) && i != p->root);
            p->counts[i][j] = kind == ALL_GATHER_V       ? uneven[i]
                              : kind == REDUCE_SCATTER_V ? uneven[j]
                              : kind >= ALL_TO_ALL_V     ? some_count(p)
                                                         : (silent ? 0 : count);
            const bool sends_blocks = kind == SCATTER || kind == REDUCE_SCATTER || kind == ALL_TO_ALL;
            p->sent_at[i][j] = kind == REDUCE_SCATTER_V ? places[j] : (sends_blocks ? j * count : 0);
            p->received_at[j][i] = kind == ALL_GATHER_V ? places[i] : (kind == ALL_GATHER || kind == ALL_TO_ALL ? i * count : 0);
            if (kind == ALL_TO_ALL_VC && j > 0) p->sent_at[i][j] = p->sent_at[i][j - 1] + p->counts[i][j - 1];
            if (kind == ALL_TO_ALL_VC && i > 0) p->received_at[j][i] = p->received_at[j][i - 1] + p->counts[i - 1][j];
        }
    }
    for (uint32_t i = 0; i < n && kind == ALL_TO_ALL_V; i++) {
        scatter_blocks(p, p->counts[i], 1, p->sent_at[i]);
        scatter_blocks(p, &p->counts[0][i], MOST_RANKS, p->received_at[i]);
    }
}

static HcclResult issue(const plan *p, const rank *self, int32_t *in, int32_t *out) {
    const uint32_t me = self->id, root = p->root;
    const uint64_t count = p->counts[root][root], *sent = p->counts[me];
    const HcclReduceOp sum = HCCL_REDUCE_SUM;
    const HcclComm comm = self->comm;
    const aclrtStream stream = self->stream;
    uint64_t received[MOST_RANKS], matrix[MOST_RANKS * MOST_RANKS];
    for (uint32_t i = 0; i < p->size; i++) {
        received[i] = p->counts[i][me];
        memcpy(matrix + i * p->size, p->counts[i], p->size * sizeof *matrix);
    }
    switch (p->kind) {
    case ALL_REDUCE: return HcclAllReduce(in, out, count, INT32, sum, comm, stream);
    case REDUCE: return HcclReduce(in, out, count, INT32, sum, root, comm, stream);
    case BROADCAST: return HcclBroadcast(in, count, INT32, root, comm, stream);
    case SCATTER: return HcclScatter(me == root ? in : NULL, out, count, INT32, root, comm, stream);
    case ALL_GATHER: return HcclAllGather(in, out, count, INT32, comm, stream);
    case REDUCE_SCATTER: return HcclReduceScatter(in, out, count, INT32, sum, comm, stream);
    case ALL_TO_ALL: return HcclAlltoAll(in, count, INT32, out, count, INT32, comm, stream);
    case ALL_GATHER_V: return HcclAllGatherV(in, sent[0], out, received, p->received_at[me], INT32, comm, stream);
    case REDUCE_SCATTER_V: return HcclReduceScatterV(in, sent, p->sent_at[me], out, sent[me], INT32, sum, comm, stream);
    case ALL_TO_ALL_V:
        return HcclAlltoAllV(in, sent, p->sent_at[me], INT32, out, received, p->received_at[me], INT32, comm, stream);
    default: return HcclAlltoAllVC(in, matrix, INT32, out, INT32, comm, stream);
    }
}

static int32_t input(const plan *p, uint32_t from, uint64_t index) {
    return (int32_t)((index * 31 + from * 100003 + (uint64_t)p->round * 7919) % 1000003);
}

static void run_rounds(rank *self) {
    const uint32_t me = self->id;
    const size_t bytes = 2 * ROOM * sizeof(int32_t);
    int32_t *device = (int32_t *)device_filled(bytes, 0), *expected = (int32_t *)malloc(bytes), *actual = (int32_t *)malloc(bytes);
    plan p;
    p.state = p.size = self->size;
    for (p.round = 0; p.round < ROUNDS; p.round++) {
        draw(&p);
        const size_t in = p.in_place ? p.received_at[me][me] : 0, out = p.in_place ? p.sent_at[me][me] : (size_t)ROOM;
        for (size_t i = 0; i < 2 * ROOM; i++) expected[i] = i >= in && i < ROOM ? input(&p, me, i - in) : UNTOUCHED;
        upload(device, expected, bytes);
        EXPECT_OK(issue(&p, self, device + in, device + out));
        synchronize(self);
        download(actual, device, bytes);

        const bool reduces = p.kind <= REDUCE || p.kind == REDUCE_SCATTER || p.kind == REDUCE_SCATTER_V;
        for (uint32_t from = 0; from < p.size; from++) {
            int32_t *block = expected + out + p.received_at[me][from];
            for (uint64_t i = 0; i < p.counts[from][me]; i++)
                block[i] = (reduces && from > 0 ? block[i] : 0) + input(&p, from, p.sent_at[from][me] + i);
        }
        if (memcmp(actual, expected, bytes)) FAIL("kind %d of round %d is wrong on rank %u of %u", p.kind, p.round, me, p.size);
    }
    free(expected);
    free(actual);
}

TEST(collectives_agree_with_sequential_arithmetic) {
    const uint32_t sizes[] = {1, 2, 3, 4, 5, 7, 8};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) on_ranks(sizes[i], run_rounds);
}
