#include "stream/pack.h"

struct pf_pack *pf_pack_new(size_t budget, bool omits_times)
{
    struct pf_pack *pack = PF_NEW(struct pf_pack);
    pack->encoder =
        (struct pf_encoder){.keeper = pf_pool_new(), .budget = budget, .omits_times = omits_times};
    pack->decoder = (struct pf_decoder){
        .numbered = pack->encoder.keeper, .spelled = pf_pool_new(), .name = "a spill file"};
    pack->decoder.spelled->keeps_repeats = true;
    return pack;
}

void pf_pack_free(struct pf_pack *pack)
{
    pf_pool_free(pack->encoder.keeper);
    pf_pool_free(pack->decoder.spelled);
    pf_decoder_release(&pack->decoder);
    free(pack);
}

void pf_pack_clear(struct pf_pack *pack)
{
    pf_pool_clear(pack->encoder.keeper);
}
