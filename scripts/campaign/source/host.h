// Runs generated programs on the CPU. Threads are coroutines, which meet at barriers and at
// operations across lanes. Each program runs with its threads in two orders, to expose a race.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

typedef unsigned uint;
typedef unsigned long ulong;
typedef long slong;

enum { MOST_THREADS = 128, FINISHED = -1 };

static uint data[256], params[16], tile[MOST_THREADS];
static struct Outputs { uint result[2 * MOST_THREADS * 8], totals[28]; float color[MOST_THREADS][4]; } outputs;
static auto &result = outputs.result;
static auto &totals = outputs.totals;

static struct { ucontext_t context; int waits_at; uint offer, offered; char stack[1 << 16]; } threads[MOST_THREADS];
static ucontext_t scheduler;
static uint me, my_group;
static void (*program)(uint, uint);

static void require(bool holds, const char *what) {
    if (!holds) fprintf(stderr, "%s\n", what), exit(1);
}

static void meet(int line, uint offer) {
    threads[me].waits_at = line, threads[me].offer = offer;
    swapcontext(&threads[me].context, &scheduler);
}

static uint offered_by(uint lane) { return threads[(me & ~31u) | lane].offered; }
static uint shuffle(int line, uint x, uint lane) { return meet(line, x), offered_by(lane); }

static uint ballot(int line, bool x) {
    meet(line, x);
    uint mask = 0;
    for (uint lane = 0; lane < 32; lane++) mask |= offered_by(lane) << lane;
    return mask;
}

// Two rows of the picture are 32 threads.
static float derivative(int line, float x, uint step) {
    meet(line, x);
    return (float)offered_by((me & 31) | step) - (float)offered_by(me & 31 & ~step);
}

static uint exchange(uint &place, uint x) { uint old = place; place = x; return old; }
static uint ATOMIC_ADD(uint &place, uint x) { return exchange(place, place + x); }
static uint ATOMIC_XOR(uint &place, uint x) { return exchange(place, place ^ x); }
static uint ATOMIC_OR(uint &place, uint x) { return exchange(place, place | x); }
static uint ATOMIC_AND(uint &place, uint x) { return exchange(place, place & x); }
static uint ATOMIC_MAX(uint &place, uint x) { return exchange(place, place > x ? place : x); }
static uint ATOMIC_MIN(uint &place, uint x) { return exchange(place, place < x ? place : x); }
static uint ATOMIC_CAS(uint &place, uint old, uint x) { return exchange(place, place == old ? x : place); }

static uint reverse_bits(uint x) {
    uint reversed = 0;
    for (uint bit = 0; bit < 32; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

static void PAINT(float x, float y) { outputs.color[me][0] = x, outputs.color[me][1] = y, outputs.color[me][3] = 1; }

#define DISCARD() return
#define SYNC() meet(__LINE__, 0)
#define SHUFFLE(x, lane) shuffle(__LINE__, x, lane)
#define SHUFFLE_XOR(x, by) shuffle(__LINE__, x, (me & 31) ^ (by))
#define BALLOT(x) ballot(__LINE__, x)
#define DX(x) derivative(__LINE__, x, 1)
#define DY(x) derivative(__LINE__, x, 16)

static void run_group(uint count, bool backwards) {
    for (uint i = 0; i < count; i++) {
        getcontext(&threads[i].context);
        threads[i].context.uc_stack = {threads[i].stack, 0, sizeof threads[i].stack};
        threads[i].context.uc_link = &scheduler;
        makecontext(&threads[i].context, [] { program(me, my_group), threads[me].waits_at = FINISHED; }, 0);
    }
    do {
        for (uint i = 0; i < count; i++) swapcontext(&scheduler, &threads[me = backwards ? count - 1 - i : i].context);
        for (uint i = 0; i < count; i++) {
            require(threads[i].waits_at == threads[0].waits_at, "threads wait at different places");
            threads[i].offered = threads[i].offer;
        }
    } while (threads[0].waits_at != FINISHED);
}

// Reads data, params and totals from standard input, and writes `outputs` to standard output.
static void launch(void (*run)(uint, uint), uint groups, uint count) {
    static Outputs start, forwards;
    require(fread(data, sizeof data, 1, stdin) && fread(params, sizeof params, 1, stdin) &&
            fread(start.totals, sizeof start.totals, 1, stdin), "the input ends early");
    program = run;
    for (int backwards = 0; backwards < 2; backwards++) {
        forwards = outputs, outputs = start;
        for (uint i = 0; i < groups; i++) my_group = backwards ? groups - 1 - i : i, run_group(count, backwards);
    }
    require(!memcmp(&forwards, &outputs, sizeof outputs), "the result depends on the order of the threads");
    fwrite(&outputs, sizeof outputs, 1, stdout);
}
