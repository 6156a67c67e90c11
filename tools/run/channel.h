/* How measured processes talk to `tallymark run`: one message and one answer per connection, over
 * an abstract socket, so that the program keeps no descriptor and nothing is left behind. */
#ifndef TMK_RUN_CHANNEL_H
#define TMK_RUN_CHANNEL_H

#include <limits.h>
#include <stdint.h>

/* Holds the path of the receipt, a file that an MPI job creates when it runs on other nodes and
 * so has to publish its own profile. The file's name is also the socket's. */
#define TMK_CHANNEL_VARIABLE "TALLYMARK_LAUNCHER"

enum tmk_message_kind {
    TMK_MESSAGE_COUNTING,        /* the process is about to open counters of its own */
    TMK_MESSAGE_JOINED,          /* it has become a rank of an MPI job */
    TMK_MESSAGE_PROCESS_PROFILE, /* it is ending; a packed profile follows */
    TMK_MESSAGE_JOB_PROFILE
};

struct tmk_message {
    enum tmk_message_kind kind;
    uint64_t began_ns, cpu_ns; /* when the process began to count, and its CPU time since */
    uint64_t size;             /* of what follows */
    char path[PATH_MAX];       /* where the process would have saved the profile */
};

/* True if the launcher answered that it has dealt with the message. */
bool tmk_channel_send(const char *receipt, const struct tmk_message *message, const void *bytes);

/* A non-blocking listener, or -1 with errno. */
int tmk_channel_listen(const char *receipt);

/* Passes one waiting message of this user's to `handle`, and answers with its result. */
typedef bool tmk_message_fn(void *context, const struct tmk_message *message, const void *bytes);
void tmk_channel_receive(int listener, tmk_message_fn *handle, void *context);

#endif
