// A tallymark region that ends with its scope, also on an early return or an exception.
// It is compiled with the program's own options, so it asks for no more than C++11.
//
//     void step() { TALLYMARK_SCOPE("step"); ... }
//     tallymark::region solve("solve " + name);
#ifndef TALLYMARK_HPP
#define TALLYMARK_HPP

#include <tallymark.h>

#include <cstddef>
#include <cstring>
#include <string>

// A guard without a name would end its region at once.
#if __cplusplus >= 202002L
#define TALLYMARK_NAMED_ [[nodiscard("give the guard a name, or use TALLYMARK_SCOPE")]]
#else
#define TALLYMARK_NAMED_
#endif

namespace tallymark
{

class region
{
  public:
    // A literal or another constant array, which cannot change before the region ends.
    template <std::size_t Size>
    TALLYMARK_NAMED_ explicit region(const char (&name)[Size]) noexcept
        : name_(name), length_(std::strlen(name)), handle_(0)
    {
        (void)tallymark_begin_n(name_, length_);
    }

    // Any other name may change or go away meanwhile.
    template <std::size_t Size>
    TALLYMARK_NAMED_ explicit region(char (&name)[Size]) noexcept : region(passing_name(name))
    {
    }
    TALLYMARK_NAMED_ explicit region(const std::string &name) noexcept
        : region(passing_name(name.c_str()))
    {
    }
    template <typename Char>
    TALLYMARK_NAMED_ explicit region(Char *const &name) noexcept : region(passing_name(name))
    {
    }

    region(const region &) = delete;
    region &operator=(const region &) = delete;

    ~region()
    {
        if (name_)
            (void)tallymark_end_n(name_, length_);
        else if (handle_ > 0)
            (void)tallymark_end_handle(handle_);
    }

  private:
    struct passing_name {
        explicit passing_name(const char *name) noexcept : handle(tallymark_handle(name)) {}
        int handle;
    };

    explicit region(passing_name name) noexcept : name_(nullptr), length_(0), handle_(name.handle)
    {
        (void)tallymark_begin_handle(handle_);
    }

    const char *name_;
    std::size_t length_;
    int handle_;
};

} // namespace tallymark

#define TALLYMARK_JOIN_(a, b) a##b
#define TALLYMARK_GUARD_(line) TALLYMARK_JOIN_(tallymark_region_, line)
#define TALLYMARK_SCOPE(name) const ::tallymark::region TALLYMARK_GUARD_(__LINE__)(name)

#endif
