/* How much more than the live bytes the pool holds. No block is touched, so it costs no memory. */
#include "sections.h"
#include "support/churn.h"

void measure_holding(const rig *on)
{
    for (size_t i = 0; i < CHURNS; i++) {
        ferry_device *fresh = raw_open("cpu");
        const double ratio =
            churn_overhead(fresh, &churns[i], on->quick ? CHURN_LIVE_BYTES / 64 : CHURN_LIVE_BYTES);
        require(ratio > 0, ferry_last_error());
        require(ratio >= 1, "the pool claims to hold less than is live");
        require_ok(ferry_close(fresh));
        print_overhead(on, phrase_of("held, %s", churns[i].name).text, ratio, CHURN_BOUND,
                       "peak held over peak live bytes on cpu, at most");
    }
}
