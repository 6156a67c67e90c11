#include "report/numbers.h"

#include <math.h>

static const double powers_of_ten[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* Writes units / 10^decimals. printf would be most of the time that a large report takes. */
static void put_scaled(struct tmk_buffer *buffer, uint64_t units, int decimals)
{
    char digits[40], *first = digits + sizeof digits;
    for (int place = 0; units || place <= decimals; place++, units /= 10) {
        if (decimals && place == decimals)
            *--first = '.';
        *--first = (char)('0' + units % 10);
    }
    tmk_put_bytes(buffer, first, digits + sizeof digits - first);
}

static void put_trimmed(struct tmk_buffer *buffer, uint64_t units, int decimals)
{
    for (; decimals && units % 10 == 0; decimals--)
        units /= 10;
    put_scaled(buffer, units, decimals);
}

void tmk_put_integer(struct tmk_buffer *buffer, uint64_t value) { put_scaled(buffer, value, 0); }

void tmk_put_fixed(struct tmk_buffer *buffer, double value, int decimals)
{
    double units = value * powers_of_ten[decimals];
    if (units >= 0 && units < 1e15)
        put_scaled(buffer, llround(units), decimals);
    else
        tmk_put_format(buffer, "%.*f", decimals, value);
}

void tmk_put_exact(struct tmk_buffer *buffer, double value)
{
    if (value >= 0 && value < 9e18 && value == floor(value))
        tmk_put_integer(buffer, (uint64_t)value);
    else if (value > 0 && value < 9e6 && round(value * 1e9) / 1e9 == value)
        put_trimmed(buffer, llround(value * 1e9), 9);
    else
        tmk_put_format(buffer, "%.17g", value);
}

void tmk_put_rounded(struct tmk_buffer *buffer, double value)
{
    int decimals = 0;
    while (decimals < 15 && value * powers_of_ten[decimals] < 1e6)
        decimals++;
    if (value == 0 || (value >= 1e-9 && value < 1e15))
        put_trimmed(buffer, llround(value * powers_of_ten[decimals]), decimals);
    else
        tmk_put_format(buffer, "%.7g", value);
}

void tmk_put_figure(struct tmk_buffer *out, double value)
{
    double size = fabs(value);
    if (value == 0)
        tmk_put_char(out, '0');
    else if (size < 1e-5 || size >= 1e7)
        tmk_put_format(out, "%.2e", value);
    else
        tmk_put_fixed(out, value,
                      size >= 1000    ? 0
                      : size >= 100   ? 1
                      : size >= 1     ? 2
                      : size >= 0.1   ? 3
                      : size >= 0.001 ? 4
                                      : 6);
}

void tmk_put_count(struct tmk_buffer *out, double value)
{
    if (value >= 0 && value < 1e12 && (value == floor(value) || value >= 1000))
        tmk_put_fixed(out, value, 0);
    else
        tmk_put_figure(out, value);
}

void tmk_put_percent(struct tmk_buffer *out, double share, int decimals)
{
    tmk_put_fixed(out, 100 * share, decimals);
    tmk_put_char(out, '%');
}

void tmk_put_counted(struct tmk_buffer *out, uint64_t count, const char *noun)
{
    tmk_put_integer(out, count);
    tmk_put_format(out, " %s%s", noun, count == 1 ? "" : "s");
}
