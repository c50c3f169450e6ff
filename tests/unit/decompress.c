/* A pipe may part compressed data anywhere, also inside a gzip member's header. */
#include "io/decompress.h"

#include "check.h"

#define TEXT "trace trace trace\n"
/* With an extra field as bgzip writes it, a name and a comment. */
#define HEADER "\037\213\010\034\0\0\0\0\0\003\006\0BC\002\0\021\0x.pfw\0note\0"
#define MEMBER HEADER "\053\051\112\114\116\125\050\101\220\134\000\304\060\263\305\022\000\000\000"

int main(void)
{
    static const char packed[] = MEMBER MEMBER;
    for (size_t piece = 1; piece < sizeof packed; piece++) {
        const char *problem;
        struct pf_slice rest = {packed, sizeof packed - 1};
        struct pf_decompressor *decompressor = pf_decompressor_open(rest, &problem);
        if (!decompressor) {
            puts(problem);
            return 77;
        }
        struct pf_buffer text = {0};
        for (struct pf_decompression step = {.used = 1}; step.used || step.made;) {
            step = (struct pf_decompression){.from = {rest.bytes, PF_MIN(piece, rest.size)},
                                             .to = pf_buffer_room(&text, 7),
                                             .room = 7};
            CHECK(!pf_decompress_some(decompressor, &step));
            rest = pf_slice_from(rest, step.used);
            text.size += step.made;
        }
        CHECK(!rest.size && pf_decompressor_is_whole(decompressor));
        CHECK_TEXT(&text, TEXT TEXT);
        pf_decompressor_close(decompressor);
        free(text.bytes);
    }
    return 0;
}
