/* Domains, attaching to a process, multiplexing, what is unsupported, and a forked child. */
#include "tallymark_test.h"

#include <fcntl.h>
#include <sys/wait.h>

enum { USER_PAGES = 300, KERNEL_PAGES = 500 };

static int set_domain(int set, int domain)
{
    PAPI_option_t option = {.domain = {.eventset = set, .domain = domain}};
    return PAPI_set_opt(PAPI_DOMAIN, &option);
}

/* The kernel takes the faults of the pages that read(2) fills. */
static long long faults_in_both_domains(int set)
{
    long long faults;
    int random_bytes = open("/dev/urandom", O_RDONLY);
    long size = KERNEL_PAGES * (long)getpagesize();
    OK(PAPI_start(set));
    touch_pages(USER_PAGES);
    EXPECT(read(random_bytes, fresh_pages(KERNEL_PAGES), (size_t)size), size);
    OK(PAPI_stop(set, &faults));
    close(random_bytes);
    return faults;
}

static void check_domains(void)
{
    int set = set_of(FAULTS);
    EXPECT_FAULTS(faults_in_both_domains(set), USER_PAGES);
    EXPECT(set_domain(set, PAPI_DOM_SUPERVISOR), PAPI_EINVAL_DOM);
    int status = set_domain(set, PAPI_DOM_KERNEL);
    if (status == PAPI_OK) {
        EXPECT_FAULTS(faults_in_both_domains(set), KERNEL_PAGES);
        OK(set_domain(set, PAPI_DOM_ALL));
        EXPECT_FAULTS(faults_in_both_domains(set), USER_PAGES + KERNEL_PAGES);
    } else {
        EXPECT(status, PAPI_EPERM);
        EXPECT_FAULTS(faults_in_both_domains(set), USER_PAGES);
    }
    destroy(set);
}

static void expect_clean_exit(pid_t child)
{
    int status;
    EXPECT(waitpid(child, &status, 0), child);
    EXPECT(status, 0);
}

static void check_attach(void)
{
    int go[2];
    char byte = 0;
    long long faults;
    EXPECT(pipe(go), 0);
    pid_t child = fork();
    if (child == 0) {
        if (read(go[0], &byte, 1) == 1)
            touch_pages(3000);
        _exit(0);
    }
    int set = set_of(FAULTS);
    OK(PAPI_attach(set, (unsigned long)child));
    OK(PAPI_start(set));
    touch_pages(1000);
    EXPECT(write(go[1], &byte, 1), 1);
    expect_clean_exit(child);
    OK(PAPI_stop(set, &faults));
    EXPECT_RANGE(faults, 3000, 3200);
    OK(PAPI_detach(set));
    EXPECT_FAULTS(count_over(set, 200), 200);
    destroy(set);
}

static void check_other_options(void)
{
    int set = set_of(FAULTS);
    PAPI_option_t option = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    EXPECT(PAPI_set_opt(PAPI_INHERIT, &option), PAPI_ECMP);
    option = (PAPI_option_t){.addr = {.eventset = set}};
    EXPECT(PAPI_set_opt(PAPI_DATA_ADDRESS, &option), PAPI_ENOSUPP);
    OK(PAPI_multiplex_init());
    OK(PAPI_set_multiplex(set));
    OK(PAPI_add_named_event(set, CLOCK));
    EXPECT_FAULTS(count_over(set, 200), 200);
    destroy(set);
}

/* The child may read and shut down what it inherited, and the parent counts on. */
static void check_fork(void)
{
    long long faults;
    int set = set_of(FAULTS);
    OK(PAPI_start(set));
    pid_t child = fork();
    if (child == 0) {
        OK(PAPI_reset(set));
        touch_pages(2000);
        OK(PAPI_read(set, &faults));
        EXPECT_FAULTS(faults, 2000);
        PAPI_shutdown();
        _exit(0);
    }
    expect_clean_exit(child);
    touch_pages(1000);
    OK(PAPI_stop(set, &faults));
    EXPECT_RANGE(faults, 1000, 1100);
    destroy(set);
}

int main(int argc, char **argv)
{
    tests_quiet(argc, argv);
    start_papi();
    check_domains();
    check_attach();
    check_other_options();
    check_fork();
    test_pass(__FILE__);
    return 0;
}
