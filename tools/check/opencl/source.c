#include "check/opencl/source.h"

#include <ctype.h>
#include <string.h>

/* A word, or any other character. The last is empty. */
typedef struct token {
    const char *start;
    size_t length;
} token;

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *past(const char *text, const char *end)
{
    const char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

static token next_token(token last)
{
    const char *at = last.start + last.length;
    for (;;) {
        if (strncmp(at, "//", 2) == 0)
            at = past(at, "\n");
        else if (strncmp(at, "/*", 2) == 0)
            at = past(at + 2, "*/");
        else if (isspace((unsigned char)*at))
            at++;
        else
            break;
    }
    size_t length = *at != '\0';
    while (is_in_word(*at) && is_in_word(at[length]))
        length++;
    return (token){at, length};
}

static token first_token(const char *source)
{
    return next_token((token){source, 0});
}

static bool is(token it, const char *text)
{
    return it.length == strlen(text) && strncmp(it.start, text, it.length) == 0;
}

static bool is_used_as_member(const char *source, token name)
{
    token before = {source, 0};
    for (token it = first_token(source); it.length; before = it, it = next_token(it))
        if ((is(before, ".") || is(before, ">")) && it.length == name.length &&
            strncmp(it.start, name.start, name.length) == 0)
            return true;
    return false;
}

static bool is_address_space(token it)
{
    return is(it, "global") || is(it, "__global") || is(it, "constant") || is(it, "__constant");
}

/* What follows a star, past its qualifiers. */
static token declared_by(token star)
{
    token it = next_token(star);
    while (is(it, "const") || is(it, "volatile") || is(it, "restrict") || is(it, "__restrict") ||
           is(it, "__restrict__") || is_address_space(it))
        it = next_token(it);
    return it;
}

/* Whether a brace after these words opens a struct, and not a function that mentions one. Two
 * brackets may end an attribute. */
static bool opens_struct(token before, const char *start_of_statement)
{
    for (token it = first_token(start_of_statement); it.start <= before.start; it = next_token(it))
        if (is(it, "struct") || is(it, "union") || is(it, "class"))
            return !is(before, "=") && (!is(before, ")") || before.start[-1] == ')');
    return false;
}

/* Whether a macro has both an address space and a star, and so may declare a member. */
static bool defines_pointer(token define)
{
    const char *end = past(define.start, "\n");
    while (*end && end[-1] == '\n' && (end[-2] == '\\' || (end[-2] == '\r' && end[-3] == '\\')))
        end = past(end, "\n");
    bool has_space = false, has_star = false;
    for (token it = define; it.start < end; it = next_token(it)) {
        has_space |= is_address_space(it);
        has_star |= is(it, "*");
    }
    return has_space && has_star;
}

bool source_may_follow_pointers(const char *source)
{
    const char *statement = source;
    size_t struct_depth = 0;
    bool names_a_type = false; /* so a star here may be hidden in a member's type */
    token before = {source, 0};
    for (token it = first_token(source); it.length; before = it, it = next_token(it)) {
        if (is(before, "#") && (is(it, "include") || (is(it, "define") && defines_pointer(it))))
            return true;
        if (is(it, "*")) {
            const token name = declared_by(it);
            if (is(name, "*") || is(name, ")") || (names_a_type && !struct_depth) ||
                (struct_depth && is_used_as_member(source, name)))
                return true;
        }
        if (is(it, "{") && (struct_depth || opens_struct(before, statement)))
            struct_depth++;
        struct_depth -= struct_depth && is(it, "}");
        names_a_type = is(it, "typedef") || (names_a_type && !is(it, ";"));
        if (is(it, ";") || is(it, "{") || is(it, "}"))
            statement = it.start + 1;
    }
    return false;
}

bool source_shows_pointer(const char *source, const char *kernel, unsigned index)
{
    token it = first_token(source);
    while (it.length && !(is(it, kernel) && is(next_token(it), "(")))
        it = next_token(it);
    for (unsigned at = 0; it.length && at <= index && !is(it, ")"); it = next_token(it)) {
        if (at == index && is(it, "*"))
            return true;
        at += is(it, ",");
    }
    return false;
}
