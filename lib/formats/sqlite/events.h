/* The rows of a profiler's tables, as batches of events. */
#pragma once

#include "formats/sqlite/database.h"
#include "formats/sqlite/producer.h"

/* Puts the events of the processes whose keys are listed, with commas; NULL stands for all. */
void pf_put_sql_events(const struct pf_database *database, const struct pf_producer *producer,
                       const char *processes);
