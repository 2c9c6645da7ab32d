/* Usage: hostile SCENARIO SEED ROUNDS, or hostile --list.
 *
 * In a round, each of several threads calls each of the scenario's functions, in a random order. The run passes if
 * nothing crashes or hangs, and if enough functions got past their checks. Threads race, so a seed fixes what each asks
 * for and not what it finds; while too few have succeeded, the run goes on for up to ten times as long. */
#include "hostile.h"

#include <ftw.h>
#include <glob.h>
#include <pthread.h>
#include <regex.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHARED_DEVICES = 2, CALLS_PER_PREPARATION = 100 };
enum { LOOK_MICROSECONDS = 5000, LOOKS_AT_A_BUSY_CALL = 20, LOOKS_BEFORE_A_HANG = 12000 };

typedef struct {
    const char *name;
    /* The share of its simulated functions that must succeed at least once. */
    size_t percent;
    void (*round)(unsigned thread, size_t *order);
    /* A regular expression for the names. */
    const char *functions;
} scenario;

static const scenario *chosen;
static size_t *chosen_functions, chosen_count;
static unsigned threads = 3;
static uint64_t seed, rounds;
static atomic_bool *has_succeeded;
static atomic_ulong calls, successes;
static atomic_uint running;
static const char *_Atomic latest[MOST_THREADS];
static pthread_barrier_t barrier;

bool attempt(const function *function) {
    const bool succeeded = function->call();
    if (succeeded) has_succeeded[function - functions] = true;
    successes += succeeded;
    calls++;
    return succeeded;
}

void attempt_each(const char *part_of_name) {
    for (size_t i = 0; i < function_count; i++)
        if (strstr(functions[i].name, part_of_name)) attempt(&functions[i]);
}

static void step(unsigned thread, const function *function) {
    latest[thread] = function->name;
    strstr(function->name, "GetWorkspaceSize") ? attempt_operator(function) : attempt(function);
}

/* The threads share devices and handles. */
static void race(unsigned thread, size_t *order) {
    static _Thread_local unsigned steps;
    for (size_t i = 0; i < chosen_count; i++) {
        if (steps++ % CALLS_PER_PREPARATION == 0) {
            latest[thread] = "the preparation";
            end_groups();
            prepare_device(draw(4) ? 0 : (int)draw(SHARED_DEVICES));
            prepare_acl(), prepare_libraries(), prepare_dvpp(), prepare_lone_rank(), prepare_houmo();
        }
        step(thread, &functions[order[i]]);
    }
}

/* Each thread is a rank of a new communicator. All make the same calls, but now and then one has other arguments. */
static void march(unsigned thread, size_t *order) {
    static HcclComm world[MOST_THREADS];
    const uint64_t start = random_state;
    owner = own_rank = thread, rank_count = threads;
    latest[thread] = "the preparation";
    prepare_device((int)thread);
    pthread_barrier_wait(&barrier);
    if (thread == 0) {
        destroy_all_communicators();
        if (HcclCommInitAll(threads, (int32_t[]){0, 1, 2, 3}, world) == 0) retire_all(world, threads);
    }
    pthread_barrier_wait(&barrier);
    random_state = start;
    prepare_rank(world[thread]);
    for (size_t i = 0; i < chosen_count; i++) {
        random_state = start + (i + 1) * 0x9e3779b97f4a7c15u;
        if (draw(100) == 0 && draw(threads) == thread) random_state = ~random_state;
        const unsigned manner = draw(20);
        if (manner == 0) exchange_with_neighbour();
        if (manner == 1) HcclGroupStart();
        if (manner == 2) begin_captures();
        step(thread, &functions[order[i]]);
        if (manner == 1) HcclGroupEnd();
        if (manner == 2) replay_captures();
    }
    latest[thread] = "the end of a round";
    end_groups();
    aclrtSynchronizeDevice();
    destroy_communicators_of(owner);
    random_state = ~start;
}

static const scenario scenarios[] = {
    {"everything", 85, race, ""},
    {"runtime", 80, race,
     "^acl(rt|mdl|sys|op|Init$|InitCall|Finalize|.*Cann|.*DataBuffer|.*TensorDesc)|"
     "^npushim_(stream|malloc|view|fault|register_kernel|set)"},
    {"operators", 88, race,
     "^aclnn|^[aA]cl[A-Z].*(Tensor|Scalar|Array|Executor|View|Storage)|^aclrtSynchronizeStream$"},
    {"communicators", 90, race, "^Hccl|^npushim_(mc2|kit)_|^hccl_tiling_|^aclrtSynchronizeStream$"},
    {"libraries", 90, race,
     "^acl(blas|dump|platform|prof|tdt|op.*(Handle|Dump)|mdl.*Dump|nnAdd(Get.*)?$)|^(rt|hal|drv|dcmi_|mstx|[dD]log|CheckLog)"},
    {"images", 85, race, "^acldvpp|^aclrtSynchronizeStream$"},
    {"houmo", 94, race, "^tcim_|^hm_sys_|^npushim_register_model"},
    {"ranks", 80, march,
     "^Hccl(All|Reduce|Broadcast|Scatter|Batch|Barrier|CreateSub|GetCommAsync)|^npushim_mc2_|"
     "^aclnn(MatmulAllReduce|AllGatherMatmul|MatmulReduceScatter)(Get.*)?$|^aclrtSynchronizeStream$"},
};

static void choose_functions(void) {
    regex_t pattern;
    chosen_functions = calloc(function_count, sizeof *chosen_functions);
    if (regcomp(&pattern, chosen->functions, REG_EXTENDED | REG_NOSUB)) abort();
    for (size_t i = 0; i < function_count; i++)
        if (regexec(&pattern, functions[i].name, 0, NULL, 0) == 0) chosen_functions[chosen_count++] = i;
    regfree(&pattern);
}

/* If `names` is not null, it gets those that are simulated and never succeeded. */
static bool enough_succeeded(FILE *names) {
    size_t simulated = 0, succeeded = 0;
    for (const size_t *index = chosen_functions; index < chosen_functions + chosen_count; index++) {
        if (!functions[*index].is_simulated) continue;
        simulated++, succeeded += has_succeeded[*index];
        if (names && !has_succeeded[*index]) fprintf(names, "%s ", functions[*index].name);
    }
    if (names) fprintf(names, "\nnever succeeded; %zu of %zu simulated functions did\n", succeeded, simulated);
    return succeeded * 100 >= simulated * chosen->percent;
}

static bool goes_on(uint64_t round) {
    static bool verdict;
    if (round < rounds) return true;
    if (pthread_barrier_wait(&barrier)) verdict = round < 10 * rounds && !enough_succeeded(NULL);
    pthread_barrier_wait(&barrier);
    return verdict;
}

static void *work(void *number) {
    const unsigned thread = (unsigned)(uintptr_t)number;
    size_t *order = memcpy(calloc(chosen_count, sizeof *order), chosen_functions, chosen_count * sizeof *order);
    random_state = seed * MOST_THREADS + (chosen->round == march ? 0 : thread);
    for (uint64_t round = 0; goes_on(round); round++) {
        for (size_t i = chosen_count; i > 1; i--) {
            const size_t other = draw((unsigned)i), last = order[i - 1];
            order[i - 1] = order[other], order[other] = last;
        }
        chosen->round(thread, order);
    }
    free(order);
    running--;
    return NULL;
}

/* Whether a thread other than the caller has a core, or wants one. */
static bool is_anyone_running(void) {
    glob_t found;
    unsigned count = 0;
    if (glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &found)) return false;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char state = 0;
        FILE *file = fopen(found.gl_pathv[i], "r");
        if (file) count += fscanf(file, "%*d (%*[^)]) %c", &state) == 1 && state == 'R', fclose(file);
    }
    globfree(&found);
    return count > 1;
}

/* Random calls wait for ever, as they would on a card. Aborting tasks and destroying communicators must end them. */
static void *release_waiters(void *unused) {
    for (unsigned long seen = 0, looks = 0; running; seen = calls, usleep(LOOK_MICROSECONDS)) {
        looks = seen == calls ? looks + 1 : 0;
        if (looks == 0 || (looks < LOOKS_AT_A_BUSY_CALL && is_anyone_running())) continue;
        abort_all_tasks();
        if (looks > 1 && aclrtSetDevice(MOST_THREADS) == 0) destroy_all_communicators();
    }
    return unused;
}

static void watch_for_a_hang(void) {
    for (unsigned long seen = 0, looks = 0; running; seen = calls, usleep(LOOK_MICROSECONDS)) {
        looks = seen == calls ? looks + 1 : 0;
        if (looks < LOOKS_BEFORE_A_HANG) continue;
        for (unsigned i = 0; i < threads; i++)
            fprintf(stderr, "hostile: thread %u hangs in or after %s\n", i, latest[i]);
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* Queued work may write dumps until the process ends, so its parent removes them. */
static int clean_up_after(pid_t child, const char *directory) {
    int status;
    if (waitpid(child, &status, 0) != child) return perror("hostile"), 1;
    if (nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS)) return perror(directory), 1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void write_inputs(void) {
    write_file("model.hmm", "never read");
    write_file("model.hmm.toml", "function = 'stand_in'\n"
                                 "input = [{ name = 'x', type = 'int32', shape = [2, 2] }]\n"
                                 "output = [{ name = 'y', type = 'int32', shape = [2, 2], stride = [64, 4] }]\n");
    write_file("dump.json", "{\"dump\": {\"dump_path\": \"dump\", \"dump_op_switch\": \"on\", \"dump_mode\": \"all\"}}");
    write_file("scene.json", "{\"dump\": {\"dump_path\": \"dump\", \"dump_scene\": \"lite_exception\"}}");
    write_file("table.json",
               "{\"status\": \"completed\", \"version\": \"1.0\", \"server_count\": \"1\", \"server_list\": "
               "[{\"server_id\": \"0\", \"device\": [{\"device_id\": \"0\", \"rank_id\": \"0\"}]}]}");
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        for (size_t i = 0; i < function_count; i++) puts(functions[i].name);
        return 0;
    }
    for (size_t i = 0; argc == 4 && i < COUNT(scenarios); i++)
        if (strcmp(argv[1], scenarios[i].name) == 0) chosen = &scenarios[i];
    if (!chosen) return fputs("usage: hostile SCENARIO SEED ROUNDS\n", stderr), 2;
    seed = strtoull(argv[2], NULL, 10), rounds = strtoull(argv[3], NULL, 10);
    if (chosen->round == march) threads = 2 + seed % (MOST_THREADS - 1);
    choose_functions();
    has_succeeded = calloc(function_count, sizeof *has_succeeded);

    char directory[] = "hostile-XXXXXX";
    if (!mkdtemp(directory)) return perror(directory), 1;
    const pid_t child = fork();
    if (child) return clean_up_after(child, directory);
    if (chdir(directory)) return perror(directory), 1;
    write_inputs();
    write_offline_models();
    setenv("HCCL_BUFFSIZE", "1", 1);

    pthread_t workers[MOST_THREADS], releaser;
    pthread_barrier_init(&barrier, NULL, running = threads);
    for (uintptr_t i = 0; i < threads; i++) pthread_create(&workers[i], NULL, work, (void *)i);
    pthread_create(&releaser, NULL, release_waiters, NULL);
    watch_for_a_hang();
    for (unsigned i = 0; i < threads; i++) pthread_join(workers[i], NULL);
    pthread_join(releaser, NULL);

    const bool passed = enough_succeeded(stdout);
    printf("%lu of %lu calls succeeded\n", successes, calls);
    return !passed;
}
