/* How far a line of a draft can be trusted. */
#ifndef TOOLS_GEN_MARK_H
#define TOOLS_GEN_MARK_H

/* Stands where there is no basis for a guess. Nothing declares it, so it does not compile. */
#define BLANK "FILL_IN"

typedef enum certainty { CERTAIN, LIKELY, WEAK, UNKNOWN } certainty;

typedef struct mark {
    certainty certainty;
    const char *reason;
} mark;

#endif
