#include "markers/tallymark.h"

const char *tallymark_strerror(int error)
{
    switch (error) {
    case TALLYMARK_ERROR_ARGUMENT:
        return "the name is empty or too long, or the handle or amount is not valid";
    case TALLYMARK_ERROR_NOT_OPEN:
        return "no region of that name is open on this thread";
    case TALLYMARK_ERROR_LIMIT:
        return "too many regions, or out of memory";
    case TALLYMARK_ERROR_BUSY:
        return "a signal interrupted tallymark, or another thread has a process-wide region open";
    case TALLYMARK_ERROR_UNKNOWN:
        return "there is no such region or metric";
    case TALLYMARK_ERROR_NOT_MEASURED:
        return "that was not measured; the table says why";
    case TALLYMARK_ERROR_WRITE:
        return "the profile could not be written";
    default:
        return error >= 0 ? "no error" : "not an error of tallymark's";
    }
}
