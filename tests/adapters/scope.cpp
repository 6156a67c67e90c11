// Every kind of name that the scope guard takes, and every way out of a scope.
#include <tallymark.hpp>

#include <stdexcept>

static int leave_early(int value)
{
    TALLYMARK_SCOPE("returned");
    if (value > 0)
        return value;
    TALLYMARK_SCOPE("thrown");
    throw std::runtime_error("out");
}

int main(int argc, char **)
{
    TALLYMARK_SCOPE("main");
    try {
        leave_early(argc);
        leave_early(0);
    } catch (const std::runtime_error &) {
        tallymark::region guard(std::string("temporary ") + "string");
    }
    char buffer[32] = "buffer";
    const char *pointer = buffer, *none = nullptr;
    {
        tallymark::region from_array(buffer);
        buffer[0] = 'p';
        tallymark::region from_pointer(pointer);
        buffer[0] = 'x';
    }
    static const char constant[32] = "constant";
    TALLYMARK_SCOPE(constant);
    TALLYMARK_SCOPE(none);
    return 0;
}
