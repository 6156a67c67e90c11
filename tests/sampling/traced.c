/* Waits for the end of its input, so that a tracer can attach, and marks in each way there is. */
#include <stdio.h>
#include <tallymark.h>

int main(void)
{
    char in_buffer[] = "by name, not this part";
    int handle = tallymark_handle("by handle");
    puts("ready");
    fflush(stdout);
    getchar();
    for (int step = 0; step < 3; step++) {
        tallymark_begin("literal");
        tallymark_begin_n(in_buffer, 7);
        tallymark_end_n(in_buffer, 7);
        tallymark_end("literal");
    }
    tallymark_begin_handle(handle);
    tallymark_end_handle(handle);
    return 0;
}
