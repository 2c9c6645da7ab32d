/* Where ranks of several hosts listen, whom they let in, and what the network leaves of the process as it was. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "findings.h"

/* This host's listening TCP sockets. */
static int listeners(struct sockaddr_in *found) {
    char line[256];
    unsigned address, port, state;
    int count = 0;
    FILE *table = fopen("/proc/self/net/tcp", "r");
    while (fgets(line, sizeof line, table))
        if (sscanf(line, "%*d: %x:%x %*x:%*x %x", &address, &port, &state) == 3 && state == 10 && count < 8)
            found[count++] = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {address}};
    fclose(table);
    return count;
}

/* Rank 0 is alone on its host, and listens as the root, for peers, and in libfabric. */
static void *pester_the_listeners(void *unused) {
    struct sockaddr_in found[8];
    const size_t lengths[] = {0, 1, 7, 16, 48, 84, 300, 4096};
    char garbage[4096];
    while (listeners(found) < 3) sleep_ms(10);
    EXPECT_EQ(listeners(found), 3);
    for (int i = 0; i < 3; i++) {
        EXPECT_EQ(found[i].sin_addr.s_addr, inet_addr("192.0.2.1"));
        for (int kind = 0; kind < 24; kind++) {
            for (size_t at = 0; at < sizeof garbage; at++) garbage[at] = (char)(kind / 8 == 2 ? rand() : -(kind / 8));
            const int stranger = socket(AF_INET, SOCK_STREAM, 0);
            EXPECT_OK(connect(stranger, (struct sockaddr *)&found[i], sizeof found[i]));
            EXPECT_EQ(send(stranger, garbage, lengths[kind % 8], MSG_NOSIGNAL), lengths[kind % 8]);
        }
    }
    meet();
    return unused;
}

static void join_among_strangers(rank *self) {
    struct sockaddr_in found[8];
    pthread_t thread;
    if (self->id == 0) {
        EXPECT_OK(pthread_create(&thread, NULL, pester_the_listeners, NULL));
    } else {
        /* The last byte that is not zero belongs to the secret. */
        HcclRootInfo forged = *shared_root();
        size_t last = sizeof forged.internal - 1;
        while (!forged.internal[last]) last--;
        forged.internal[last] ^= 1;
        meet();
        EXPECT_HCCL(HcclCommInitRootInfo(2, &forged, 1, &self->comm), PARA);
        EXPECT_CONTAINS(aclGetRecentErrMsg(), "has another secret");
    }
    EXPECT_OK(HcclCommInitRootInfo(2, shared_root(), self->id, &self->comm));
    if (self->id == 0) EXPECT_OK(pthread_join(thread, NULL));
    check_sum(self);
    EXPECT_EQ(listeners(found), 0);
}

TEST(strangers_are_refused_and_then_nothing_listens) { on_devices(2, join_among_strangers); }

static void look_for_listeners(rank *self) {
    struct sockaddr_in found[8];
    EXPECT_EQ(listeners(found), 0);
    if (self->id == 1) {
        const HcclResult result = HcclCommInitRootInfo(2, shared_root(), 1, &self->comm);
        EXPECT_CONTAINS(EXPECT_FINDING(result, HCCL_E_TIMEOUT, "peer-lost"), "every rank needs --network");
    }
    meet();
}

TEST(nothing_listens_without_the_option) {
    unsetenv("NPUSHIM_NETWORK");
    on_devices(2, look_for_listeners);
}

TEST(the_vendors_variables_choose_address_and_port) {
    struct sockaddr_in found[8];
    HcclRootInfo root;
    const struct {
        const char *name, *value, *address;
        int port;
    } choices[] = {{"HCCL_IF_BASE_PORT", "50000", "192.0.2.1", 50003},
                   {"HCCL_HOST_SOCKET_PORT_RANGE", "50003-50005", "192.0.2.1", 50004},
                   {"HCCL_SOCKET_IFNAME", "^eth", "127.0.0.1", 50003},
                   {"HCCL_IF_IP", "192.0.2.1", "192.0.2.1", 50005}};
    EXPECT_OK(aclrtSetDevice(3));
    for (int i = 0; i < 4; i++) {
        int matches = 0;
        setenv(choices[i].name, choices[i].value, 1);
        EXPECT_OK(HcclGetRootInfo(&root));
        EXPECT_EQ(listeners(found), i + 1);
        for (int j = 0; j <= i; j++)
            matches += found[j].sin_addr.s_addr == inet_addr(choices[i].address) && ntohs(found[j].sin_port) == choices[i].port;
        EXPECT_EQ(matches, 1);
    }
    setenv("HCCL_IF_IP", "192.0.2.2", 1);
    EXPECT_HCCL(HcclGetRootInfo(&root), PARA);
    EXPECT_CONTAINS(aclGetRecentErrMsg(), "it has eth0 (192.0.2.1)");
}

static void on_signal(int number) { (void)number; }

static void compare_signal_handlers(rank *self) {
    struct sigaction before[32], after;
    signal(SIGTERM, on_signal);
    for (int number = 1; number < 32; number++) EXPECT_OK(sigaction(number, NULL, &before[number]));
    EXPECT_OK(HcclCommInitRootInfo(2, shared_root(), self->id, &self->comm));
    for (int number = 1; number < 32; number++) {
        EXPECT_OK(sigaction(number, NULL, &after));
        if (after.sa_handler != before[number].sa_handler) FAIL("signal %d has another handler", number);
    }
}

TEST(signal_handlers_stay_as_they_were) { on_devices(2, compare_signal_handlers); }

static void join_without_standard_output(rank *self) {
    close(STDIN_FILENO), close(STDOUT_FILENO);
    EXPECT_OK(HcclCommInitRootInfo(2, shared_root(), self->id, &self->comm));
    EXPECT_EQ(fcntl(STDIN_FILENO, F_GETFD), -1);
    EXPECT_EQ(fcntl(STDOUT_FILENO, F_GETFD), -1);
    check_sum(self);
}

TEST(no_socket_takes_the_place_of_a_closed_stream) { on_devices(2, join_without_standard_output); }
