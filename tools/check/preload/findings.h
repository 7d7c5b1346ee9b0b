#ifndef CHECK_FINDINGS_H
#define CHECK_FINDINGS_H

/* A forked child has its own log, so it has reported nothing yet. */
void findings_forked(void);

#endif
