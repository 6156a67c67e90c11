#include "component/papi/formula.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 16 };

/* A plain number, or a weighted sum of events. */
struct operand {
    bool is_number;
    double parts[TMK_FORMULA_EVENTS]; /* the number is the first */
};

static bool apply(char sign, struct operand *left, struct operand right)
{
    if (sign == '*' && left->is_number) {
        struct operand number = *left;
        *left = right;
        right = number;
    }
    bool scales = sign == '*' || sign == '/';
    if (scales ? !right.is_number || right.parts[0] == 0 : left->is_number != right.is_number)
        return false;
    for (size_t i = 0; i < TMK_FORMULA_EVENTS; i++)
        left->parts[i] = sign == '+'   ? left->parts[i] + right.parts[i]
                         : sign == '-' ? left->parts[i] - right.parts[i]
                         : sign == '*' ? left->parts[i] * right.parts[0]
                                       : left->parts[i] / right.parts[0];
    return true;
}

/* As in N0|N1|2|*|+| */
static bool evaluate(const char *text, size_t count, double weights[TMK_FORMULA_EVENTS])
{
    struct operand stack[DEEPEST];
    size_t depth = 0;
    while (*(text += strspn(text, "|"))) {
        if (strchr("+-*/", *text)) {
            if (depth < 2 || !apply(*text++, &stack[depth - 2], stack[depth - 1]))
                return false;
            depth--;
            continue;
        }
        bool is_event = *text == 'N';
        size_t digits = strspn(text += is_event, "0123456789");
        unsigned long number = strtoul(text, nullptr, 10);
        if (!digits || depth == DEEPEST || (is_event && number >= count))
            return false;
        stack[depth] = (struct operand){.is_number = !is_event};
        stack[depth++].parts[is_event ? number : 0] = is_event ? 1 : (double)number;
        text += digits;
    }
    if (depth != 1 || stack->is_number)
        return false;
    memcpy(weights, stack->parts, sizeof stack->parts);
    return true;
}

bool tmk_papi_weights(const char *derived, const char *postfix, size_t count,
                      double weights[TMK_FORMULA_EVENTS])
{
    /* The weight of every event but the first. */
    static const struct {
        const char *derived;
        double others;
    } sums[] = {{"NOT_DERIVED", 0}, {"DERIVED_CMPD", 0}, {"DERIVED_ADD", 1}, {"DERIVED_SUB", -1}};
    if (count == 0 || count > TMK_FORMULA_EVENTS)
        return false;
    for (size_t kind = 0; kind < sizeof sums / sizeof *sums; kind++) {
        if (strcmp(derived, sums[kind].derived) != 0)
            continue;
        for (size_t i = 0; i < count; i++)
            weights[i] = i == 0 ? 1 : sums[kind].others;
        return true;
    }
    return !strcmp(derived, "DERIVED_POSTFIX") && evaluate(postfix, count, weights);
}
