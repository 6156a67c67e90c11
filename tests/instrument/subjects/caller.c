/* Regions that spend their time in a library, which may or may not be instrumented. */
#include <math.h>
#include <tallymark.h>

double work(long n);
double apply(double (*function)(long), long n);

enum { N = 3000000 };
static volatile double sink;

#define REGION(name, statement)                                                                    \
    tallymark_begin(name);                                                                         \
    statement;                                                                                     \
    tallymark_end(name)

__attribute__((noinline)) static double own_work(long n)
{
    double sum = sink;
    for (long i = 0; i < n; i++)
        sum = sum * 0.3 + 1;
    return sum;
}

__attribute__((noinline)) static double by_tail_call(long n) { return work(n); }

__attribute__((noinline)) static double sine_by_tail_call(double x) { return sin(x); }

static double with_region(long n)
{
    REGION("within", sink = own_work(n));
    return sink;
}

static void many_calls(long count, long last)
{
    for (long i = 1; i <= count; i++)
        sink = work(i < count ? 1 : last);
}

static void sines(void)
{
    for (int i = 0; i < N / 3; i++)
        sink = i % 2 ? sin(i) : sine_by_tail_call(i);
}

static void brief_calls(int count)
{
    for (int i = 1; i <= count; i++)
        sink = erfc(i);
}

int main(void)
{
    double (*volatile own)(long) = own_work;
    static volatile long double extended = 1;
    REGION("direct", sink = work(N));
    REGION("half", (sink = own_work(N), sink = work(N)));
    REGION("tail", sink = by_tail_call(N));
    REGION("own pointer", sink = own(N));
    REGION("callback", sink = apply(with_region, N));
    REGION("many", many_calls(N / 30, 1));
    REGION("many, then a long one", many_calls(1000, N));
    REGION("sines", sines());
    REGION("stalled", brief_calls(40000));
    REGION("brief calls, then work", (brief_calls(1999), sink = own_work(10 * N)));
    REGION("one sine", (sink = sine_by_tail_call(sink), sink = own_work(10 * N)));
    REGION("x87", extended *= 3);
    REGION("afterwards", sink = own_work(N));
    return 0;
}
