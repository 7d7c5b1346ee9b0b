/* Findings, on their way out of the checked program. Any thread may call these. */
#ifndef CHECK_REPORT_H
#define CHECK_REPORT_H

#include <stdbool.h>
#include <stdint.h>

/* A call stack. Equal stacks have one number, so their memory is bounded. 0 is none. */
typedef uint32_t stack_id;

/* The program's frames that led here, through a signal handler too. It costs about a microsecond.
 */
stack_id stack_here(void);

stack_id stack_of_address(uintptr_t return_address);

/* Whether a framework's caching allocator (PyTorch, CuPy, ferry and so on) made this call. Returns
 * its name, or NULL. Slow. */
const char *stack_pool_name(stack_id stack);

/* The linker's name for the function or variable at this address, or NULL. Slow. */
const char *symbol_at(uintptr_t address);

typedef struct report report;

typedef enum gravity {
    AS_ERROR,
    AS_WARNING,
    AS_DOUBT /* a warning if the run fails, and otherwise a line of the summary */
} gravity;

/* NULL if this kind was reported at this stack before: then it is only counted. The calls below
 * ignore NULL. */
__attribute__((format(printf, 4, 5))) report *report_begin(gravity how, const char *kind,
                                                           stack_id where, const char *format, ...);

/* The command words these, once it has added up all that come from one line. `noun` is singular. */
report *report_begin_leak(stack_id where, const char *call, const char *noun, uint64_t blocks,
                          uint64_t bytes);

/* Whether this thread has reported an error since it last entered the driver. */
bool report_made_in_call(void);

/* Another place that is involved, or with 0 the cure. */
__attribute__((format(printf, 3, 4))) void report_note(report *begun, stack_id where,
                                                       const char *format, ...);

/* Returns once the finding is out, so that it survives a crash. */
void report_end(report *begun);

/* One line for the closing summary, which is not a finding. */
__attribute__((format(printf, 1, 2))) void report_summary(const char *format, ...);

#endif
