#include "formats/yajl.h"

#include "base/memory.h"

static void *reallocate(void *context, void *memory, size_t size)
{
    (void)context;
    return pf_reallocate(memory, 1, size);
}

static void *allocate(void *context, size_t size)
{
    return reallocate(context, NULL, size);
}

static void release(void *context, void *memory)
{
    (void)context;
    free(memory);
}

yajl_handle pf_yajl_new(const yajl_callbacks *callbacks, void *context)
{
    yajl_handle yajl =
        yajl_alloc(callbacks, &(yajl_alloc_funcs){allocate, reallocate, release, NULL}, context);
    yajl_config(yajl, yajl_dont_validate_strings, 1);
    return yajl;
}
