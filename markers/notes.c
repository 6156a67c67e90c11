/* The lines that this process wants under the job's table. */
#include "markers/lock.h"
#include "markers/path.h"
#include "markers/process.h"

#include <stdarg.h>

enum { MAX_NOTES = 64, NOTE_SIZE = 1024 };

static struct tmk_lock lock = TMK_LOCK_INITIALIZER;
static char notes[MAX_NOTES][NOTE_SIZE];
static atomic_size_t note_count;
static atomic_bool mishaps[TMK_MISHAP_KINDS];

void tmk_host_note(const char *format, ...)
{
    if (tmk_process.forked)
        return;
    char text[NOTE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    tmk_lock(&lock);
    size_t at = 0;
    while (at < note_count && strcmp(notes[at], text) != 0)
        at++;
    if (at == note_count && at < MAX_NOTES) {
        memcpy(notes[at], text, strlen(text) + 1);
        note_count++;
    }
    tmk_unlock(&lock);
}

void tmk_count_mishap(enum tmk_mishap mishap)
{
    if (!mishaps[mishap])
        mishaps[mishap] = true;
}

bool tmk_mishaps(enum tmk_mishap mishap) { return mishaps[mishap]; }

void tmk_copy_notes(struct tmk_profile *profile)
{
    if (mishaps[TMK_MISHAP_LIMIT])
        tmk_host_note("some regions are missing, and count in their parents: memory ran out, or a "
                      "process went past %d regions, %d levels or %d MiB of names",
                      TMK_MAX_PATHS, TMK_MAX_DEPTH, TMK_MAX_NAME_BYTES >> 20);
    if (mishaps[TMK_MISHAP_INTERRUPTED])
        tmk_host_note("some markers in signal handlers were ignored, because the signal had "
                      "interrupted another marker");
    if (mishaps[TMK_MISHAP_ARGUMENT])
        tmk_host_note("some markers were ignored: a name must have 1 to %d bytes, a handle must "
                      "come from tallymark_handle, and work must be from 0 to 1e30",
                      TMK_MAX_NAME);
    for (size_t at = 0, count = note_count; at < count; at++)
        tmk_profile_note(profile, notes[at]);
}
