/* What the rows of a CSV or TSV file carry beside their cells. */
#pragma once

#include "record/record.h"

/* A hidden last field, so that a later stage can say where a row that it cannot use came from. */
#define PF_LINE_FIELD ".line"

/* What a merge reads of a saved profile's row, in place of its columns. */
#define PF_SAVED_FIGURES ".figures"

/* A column with an empty header is named this and its place, from 1. */
#define PF_UNNAMED_COLUMN "column"
