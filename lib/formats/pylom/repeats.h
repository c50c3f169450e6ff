/* Finds the calls that a log reports more than once. */
#pragma once

#include "formats/pylom/reports.h"

/* Replaces the rows whose calls another report has too. Fails where neither the log nor --reports
 * tells which those are. */
void pf_cr_drop_repeats(struct pf_cr_reports *all, const struct pf_import *import);
