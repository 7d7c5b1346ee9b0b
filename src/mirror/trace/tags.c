#include "mirror/trace/tags.h"

#include "os/lock.h"

void fy_give_up_right(fy_tagger *tagger)
{
    if (tagger->plain_tag)
        tagger->rights->holders--;
    tagger->plain_tag = 0;
}

bool fy_ask_for_right(fy_tagger *tagger, uint8_t tag)
{
    fy_tag_rights *rights = tagger->rights;
    uint8_t sole = rights->sole_tag;
    fy_give_up_right(tagger);
    if (sole == tag ||
        (!sole && (atomic_compare_exchange_strong(&rights->sole_tag, &sole, tag) || sole == tag))) {
        rights->holders++;
        tagger->plain_tag = tag;
        if (!rights->is_mixed)
            return true;
        fy_give_up_right(tagger);
    }
    rights->is_mixed = true;
    for (unsigned rounds = 0; rights->holders > 0;)
        fy_back_off(&rounds);
    tagger->is_settled = true;
    return false;
}
