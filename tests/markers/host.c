/* Calls guest.c: linked, or with an argument loaded and unloaded from a thread that outlives it. */
#include "tests/check.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>

[[gnu::weak]] void guest_run(void);

static void *visit(void *path)
{
    for (int i = 0; i < 3; i++) {
        void *library = dlopen(path, RTLD_NOW);
        if (!library)
            FAIL("%s", dlerror());
        ((void (*)(void))dlsym(library, "guest_run"))();
        CHECK(dlclose(library) == 0);
    }
    return nullptr;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    CHECK(omp_get_max_threads() > 0);
    if (argc > 1)
        return pthread_create(&thread, nullptr, visit, argv[1]) || pthread_join(thread, nullptr);
    for (int i = 0; i < 3; i++)
        guest_run();
    return 0;
}
