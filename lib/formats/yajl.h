/* yajl as every reader sets it up. */
#pragma once

#include <yajl/yajl_parse.h>

/* It lets bytes through that are not UTF-8, and allocates as pf does: yajl itself does not check
 * for failure. Release with yajl_free(). */
yajl_handle pf_yajl_new(const yajl_callbacks *callbacks, void *context);
