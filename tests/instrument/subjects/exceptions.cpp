// Exceptions through instrumented frames, virtual calls, templates and inline functions.
#include <algorithm>
#include <cstdint>

namespace
{
double total;
void (*checkpoint)();

struct Guard {
    double weight;
    ~Guard()
    {
        total += weight * 2;
        checkpoint();
    }
};
} // namespace

struct Shape {
    virtual double area(int size) const = 0;
};

struct Square : Shape {
    double area(int size) const override
    {
        Guard guard{size * 0.5};
        for (int i = 0; i < size; i++)
            total += i * 0.25;
        if (size == 3)
            throw size;
        return size * 1.5;
    }
};

extern "C" std::uint64_t subject(void (*given)())
{
    checkpoint = given;
    Square square;
    const Shape *volatile shape = &square;
    double areas[20];
    for (int size = 0; size < 20; size++) {
        try {
            Guard guard{1};
            areas[size] = shape->area(size * 7 % 20);
        } catch (int thrown) {
            areas[size] = thrown * total;
        }
    }
    std::make_heap(areas, areas + 20);
    return static_cast<std::uint64_t>(total + areas[0] + areas[7]);
}
