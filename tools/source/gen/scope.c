#include "source/gen/scope.h"

#include "common/command.h"
#include "source/gen/text.h"

scope scope_new(bool (*is_reserved)(const char *name))
{
    return (scope){must(json_object()), is_reserved};
}

void scope_free(scope *names)
{
    json_decref(names->names);
}

static bool is_allowed(const scope *names, const char *name)
{
    return !names->is_reserved || !names->is_reserved(name);
}

static const char *take(scope *names, const char *name)
{
    json_object_set_new_nocheck(names->names, name, json_true());
    return name;
}

void scope_set_aside(scope *names, const char *name)
{
    if (name && !json_object_get(names->names, name))
        json_object_set_new_nocheck(names->names, name, json_false());
}

const char *scope_claim(scope *names, const char *name)
{
    if (is_allowed(names, name) && !json_is_true(json_object_get(names->names, name)))
        return take(names, name);
    return scope_invent(names, name);
}

const char *scope_invent(scope *names, const char *name)
{
    while (!is_allowed(names, name) || json_object_get(names->names, name))
        name = text("%s_", name);
    return take(names, name);
}

/* No pattern below matches a name that ends in an underscore, so the search above ends. */
#define WIDTH "(2|3|4|8|16)"
#define REST "[A-Za-z0-9_]*[A-Za-z0-9]"

bool is_opencl_word(const char *name)
{
    return matches(name,
                   "^((__)?(global|local|constant|private|generic|kernel|read_only|write_only|"
                   "read_write)|uniform|pipe|complex|imaginary|restrict|true|false|vec_step|"
                   "(bool|u?char|u?short|u?int|u?long|half|float|double|quad)" WIDTH "?|"
                   "(float|double)" WIDTH "x" WIDTH "|image[123]d[a-z_]*_t|"
                   "(size|ptrdiff|u?intptr|sampler|event|queue|ndrange|clk_event|reserve_id)_t|"
                   "(CL|CLK|FLT|DBL|HALF|FP|cl_khr|cl_nv|cl_amd|cl_intel)_" REST "|"
                   "(S?CHAR|UCHAR|U?SHRT|U?INT|U?LONG)_(MIN|MAX|BIT)|"
                   "M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_[24]|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)(_[FH])?|"
                   "MAXFLOAT|HUGE_VALF?|INFINITY|NAN|NULL|MAX_WORK_DIM|kernel_exec|"
                   "FERRY_(ADDRESS|OFFSET)_LINKS)$",
                   NULL, 0);
}

bool is_opencl_global(const char *name)
{
    return is_opencl_word(name) ||
           matches(name,
                   "^(a?(sin|cos|tan)(h|pi)?|atan2(pi)?|sincos|cbrt|r?sqrt|ceil|floor|rint|round|"
                   "trunc|copysign|erfc?|exp(2|10|m1)?|log(2|10|1p|b)?|ilogb|f?abs|abs_diff|fdim|"
                   "fma|f?(min|max)|(min|max)mag|fmod|modf|fract|frexp|ldexp|hypot|[lt]gamma|"
                   "lgamma_r|mad|(mad|mul)(24|_hi)|(add|sub|mad)_sat|r?hadd|nan|nextafter|pow[nr]?|"
                   "remainder|remquo|rootn|clamp|c[lt]z|rotate|upsample|popcount|degrees|radians|"
                   "mix|(smooth)?step|sign(bit)?|cross|dot|(fast_)?(distance|length|normalize)|"
                   "is((not)?equal|(greater|less)(equal)?|lessgreater|finite|inf|nan|normal|"
                   "(un)?ordered)|any|all|(bit)?select|shuffle2?|barrier|(read_|write_)?mem_fence|"
                   "prefetch|printf|wait_group_events|cl_mem_fence_flags|v(load|store)" REST "|"
                   "get_(work_dim|num_groups|(global|local|group|image)_" REST ")|"
                   "(as|convert)_(u?char|u?short|u?int|u?long|half|float|double)(" REST ")?|"
                   "(read|write)_image(f|i|ui|h)|memory_(order|scope)(_" REST ")?|"
                   "(atom|atomic|native|half|work_group|sub_group|async_work_group)_" REST ")$",
                   NULL, 0);
}
