// The C++ contenders of pair_cost.c.
#include <tallymark.hpp>

extern "C" void guard_by_literal(long count, void *)
{
    for (long i = 0; i < count; i++) {
        TALLYMARK_SCOPE("stencil");
    }
}

extern "C" void guard_by_string(long count, void *context)
{
    const std::string name(static_cast<const char *>(context));
    for (long i = 0; i < count; i++) {
        TALLYMARK_SCOPE(name);
    }
}
