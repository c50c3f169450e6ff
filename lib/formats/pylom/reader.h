/* pyLOM's cr_info reports, among whatever else a job printed. */
#pragma once

#include "formats/import.h"

/* Searches the whole source. False, with nothing put or said, if it holds no report. */
bool pf_read_timer_log(struct pf_import *import);
