// A tallymark region that ends with its scope, also on an early return or an exception. C++11.
//
//     void step() { TALLYMARK_SCOPE("step"); ... }
//     tallymark::region solve("solve " + name);
#ifndef TALLYMARK_HPP
#define TALLYMARK_HPP

#include <tallymark.h>

#include <cstddef>
#include <cstring>
#include <string>

namespace tallymark
{

class region
{
  public:
    // A literal or another constant array, which cannot change before the region ends.
    template <std::size_t Size>
    explicit region(const char (&name)[Size]) noexcept
        : name_(name), length_(std::strlen(name)), handle_(0)
    {
        (void)tallymark_begin_n(name_, length_);
    }

    // Any other name may change or go away meanwhile.
    template <std::size_t Size>
    explicit region(char (&name)[Size]) noexcept : region(passing_name(name))
    {
    }
    explicit region(const std::string &name) noexcept : region(passing_name(name.c_str())) {}
    template <typename Char>
    explicit region(Char *const &name) noexcept : region(passing_name(name))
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
