#ifndef CHECK_CRASH_H
#define CHECK_CRASH_H

/* From now on the engine hears of a bad access first, whatever handlers the program installs. */
void watch_for_crashes(void);

#endif
