/* The list of dialects, and the choice among them. */
#include "formats/chrome/dialects/dialect.h"

const struct pf_dialect pf_plain_dialect = {0};

const struct pf_dialect *pf_dialect_after(const struct pf_dialect *current,
                                          const struct pf_event *event)
{
    /* Users choose the categories of the first two, so those may equal Kineto's. */
    static const struct pf_dialect *const dialects[] = {&pf_dftracer, &pf_perfflow, &pf_ascend,
                                                        &pf_tensorflow, &pf_kineto};
    for (size_t i = 0; i < PF_COUNT(dialects); i++)
        if ((current == &pf_plain_dialect || current == dialects[i]->extends) &&
            dialects[i]->recognises(event))
            return dialects[i];
    return current;
}
