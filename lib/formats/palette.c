#include "formats/palette.h"

/* Dozens of SWIFT's tasks share a picture. Each loop over neighbours has one hue. */
static const struct {
    const char *name;
    uint32_t colour;
} swift_tasks[] = {
    {"self/density", 0x8fc1ea},
    {"pair/density", 0x2b6cb0},
    {"self/gradient", 0x9fd68a},
    {"pair/gradient", 0x2f8f46},
    {"self/force", 0xfbb46c},
    {"pair/force", 0xd9601c},
    {"self/grav", 0xc9a8e4},
    {"pair/grav", 0x7a4bab},
    {"sub_self/density", 0x4fa0d8},
    {"sub_pair/density", 0x1c3f7c},
    {"sub_self/force", 0xeb8d2a},
    {"sub_pair/force", 0x9c3a12},
    {"sort", 0x8c8c8c},
    {"ghost", 0xe6c92e},
    {"drift_part", 0x374d00},
    {"kick1", 0xdc58a5},
    {"kick2", 0x790058},
    {"timestep", 0x9a79fd},
    {"extra_ghost", 0x9aa500},
    {"drift_gpart", 0x00bb9a},
    {"grav_long_range", 0xb02c6e},
    {"grav_mm", 0x8f6e00},
    {"grav_down", 0x006e63},
    {"init_grav", 0xfd849a},
    {"hydro_end_force", 0x58168f},
    {"grav_end_force", 0x6e4d63},
    {"cooling", 0x00e7e7},
    {"send/xv", 0xfd84e7},
    {"recv/xv", 0x008f9a},
    {"send/rho", 0xb0636e},
    {"recv/rho", 0x3742bb},
    {"send/gradient", 0x6e2c21},
    {"recv/gradient", 0xbba584},
    {"send/gpart", 0x006e00},
    {"recv/gpart", 0x4d79f2},
    {"send/tend", 0x8479bb},
    {"recv/tend", 0x58c64d},
    {"collect", 0xb04dbb},
    {"pack/gpart", 0xf2bbc6},
};

uint32_t pf_palette_find(const struct pf_text *name)
{
    for (size_t i = 0; i < PF_COUNT(swift_tasks); i++)
        if (name->bytes[0] == swift_tasks[i].name[0] && pf_text_is(name, swift_tasks[i].name))
            return swift_tasks[i].colour;
    return 0;
}
