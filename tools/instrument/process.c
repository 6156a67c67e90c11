#include "tools/instrument/process.h"

#include "tools/instrument/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int tmk_run_program(char *const command[], int input, int output, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int streams[] = {input, output, errors};
    for (int stream = 0; stream < 3; stream++)
        if (streams[stream] != TMK_INHERIT)
            posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    pid_t child;
    int error = posix_spawnp(&child, command[0], &actions, nullptr, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        dprintf(errors == TMK_INHERIT ? STDERR_FILENO : errors,
                "tallymark instrument: cannot run %s: %s\n", command[0], strerror(error));
        return TMK_CANNOT_RUN;
    }
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return TMK_CANNOT_RUN;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int tmk_become(char *const command[])
{
    execvp(command[0], command);
    fprintf(stderr, "tallymark instrument: cannot run %s: %s\n", command[0], strerror(errno));
    return TMK_CANNOT_RUN;
}

bool tmk_program_output(char *const command[], char *text, size_t size)
{
    int output = memfd_create("output", MFD_CLOEXEC), null = open("/dev/null", O_RDWR | O_CLOEXEC);
    ssize_t length = -1;
    if (output >= 0 && null >= 0 && tmk_run_program(command, null, output, output) == 0)
        length = pread(output, text, size - 1, 0);
    close(output);
    close(null);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static char *usable(const char *path)
{
    struct stat program, self;
    if (access(path, X_OK) != 0 || stat(path, &program) != 0 || !S_ISREG(program.st_mode))
        return nullptr;
    if (stat("/proc/self/exe", &self) == 0 && self.st_dev == program.st_dev &&
        self.st_ino == program.st_ino)
        return nullptr;
    return realpath(path, nullptr);
}

char *tmk_find_program(const char *name)
{
    if (strchr(name, '/'))
        return usable(name);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
        char *found = usable(path);
        folder += length;
        if (found || !*folder)
            return found;
    }
}
