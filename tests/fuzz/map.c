/* Any text as pf-ratio's map. Every rank that it places must be on a node with a name. */
#include "fuzz.h"
#include "matrix/placement.h"

static void read_map(void *source)
{
    struct pf_placement placement = pf_placement_read(source);
    for (uint32_t rank = 0; rank < placement.nodes.count; rank++) {
        uint32_t node = pf_node_of(&placement, rank);
        if (node != PF_UNPLACED && !pf_node_label(&placement, node).text->size)
            abort();
    }
    pf_placement_release(&placement);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_source *source = pf_source_open_memory("map", fuzz_slice(data, size));
    fuzz_survives(read_map, source);
    pf_source_close(source);
    return 0;
}
