#include "tools/instrument/callees.h"

#include "tools/instrument/words.h"

#include <string.h>

static const char markers[] = "tallymark_* __tallymark_MOD_* _QMtallymark* "
                              "likwid_marker* cali_* _ZN4cali* GPTL* gptl* PAPI_* papif_* ";

enum tmk_callee tmk_classify_callee(struct tmk_symbol *target)
{
    if (!target)
        return TMK_CALLEE_POINTER;
    const struct tmk_symbol *resolved = tmk_symbol_resolve(target);
    const struct tmk_function *function = resolved->function;
    if (function && !target->weak)
        return function->refusal ? TMK_CALLEE_NOT_INSTRUMENTED : TMK_CALLEE_INSTRUMENTED;
    size_t length = strlen(target->name);
    if (tmk_is_among(target->name, length, markers))
        return TMK_CALLEE_MARKER;
    if (tmk_is_among(target->name, length, "GOMP_* omp_* __kmpc_* "))
        return TMK_CALLEE_OPENMP;
    if (tmk_is_among(target->name, length, "memcpy memmove __memcpy_chk __memmove_chk "))
        return TMK_CALLEE_COPY;
    if (tmk_is_among(target->name, length, "memset __memset_chk "))
        return TMK_CALLEE_FILL;
    if (resolved->indirect && resolved->alias_of && resolved->alias_of->function)
        return TMK_CALLEE_INSTRUMENTED; /* target_clones: the variants are beside the resolver */
    return target->name[0] == '"' || strchr(target->name, ':') ? TMK_CALLEE_NOT_INSTRUMENTED
                                                               : TMK_CALLEE_ELSEWHERE;
}

bool tmk_is_brief(const struct tmk_symbol *function)
{
    static const char names[] = "exp exp2 exp10 expm1 log log2 log10 log1p pow sqrt cbrt hypot sin "
                                "cos tan sincos asin acos atan atan2 sinh cosh tanh erf erfc fmod "
                                "floor ceil round lround trunc rint fma fmin fmax cabs cexp clog "
                                "cpow csqrt __powidf2 __powisf2 __muldc3 __divdc3 _ZGV* ";
    const char *name = function->name;
    size_t length = strlen(name);
    return !function->function && !function->alias_of &&
           tmk_is_among(name, length - (name[length - 1] == 'f' && strcmp(name, "erf") != 0),
                        names);
}

bool tmk_takes_only_registers(const struct tmk_symbol *function)
{
    const char *name = function->name;
    return (tmk_is_brief(function) && !tmk_starts_with(name, "_ZGV")) ||
           tmk_is_among(name, strlen(name),
                        "free malloc calloc _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm puts putchar fputc fputs "
                        "fwrite fflush fclose memcmp strcmp strlen ");
}

bool tmk_is_started_by_runtime(const struct tmk_symbol *function)
{
    const char *name = function->name;
    return !strcmp(name, "main") || strstr(name, "._omp_fn.") || strstr(name, ".omp_") ||
           strstr(name, "..omp_par");
}
