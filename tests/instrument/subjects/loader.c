/* loader LIBRARY: calls it after dlopen. */
#include <dlfcn.h>
#include <stdio.h>
#include <tallymark.h>

int main(int argc, char **argv)
{
    tallymark_begin("before");
    tallymark_end("before");
    for (int round = 0; round < 2 && argc == 2; round++) {
        void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        if (!library)
            return fputs(dlerror(), stderr), 1;
        double (*work)(long) = (double (*)(long))dlsym(library, "work");
        tallymark_begin("late");
        work(1000);
        tallymark_end("late");
        dlclose(library);
    }
    return 0;
}
