/* The formats that pf-parse reads, and the reading of a list of files. */
#pragma once

#include "inputs/inputs.h"

#define PF_FORMAT_NAMES "trace|sqlite|table|swift|minddata|timers|otf2|open-mpi"

/* Takes off a UTF-8 byte order mark, and peeks at what a format is recognised by. */
struct pf_slice pf_peek_past_bom(struct pf_source *source);

/* Whether some format leaves this file of a folder out. */
bool pf_is_passed_over(const char *path, const struct pf_import_options *options);

/* What a file of this name would hold; PF_HOLDS_UNKNOWN if the name promises nothing. */
enum pf_contents pf_contents_by_name(const char *path);

struct pf_survey pf_survey_file(const char *path, const struct pf_import_options *options);

/* What is no damage, but worth one note for all files. The names are borrowed from the inputs. */
enum {
    PF_REMARK_UNKNOWN,
    PF_REMARK_PLACED,
    PF_REMARK_MENDED,
    PF_REMARK_CLOSED,
    PF_REMARK_COPIES,
    PF_REMARK_IMPOSSIBLE_TIMES,
    PF_REMARKS
};

struct pf_import_tally {
    struct pf_occurrences {
        int64_t count;
        const char *first_file;
    } remarks[PF_REMARKS];
};

/* Puts each file's records, and then its mark. Fails if no file could be read. */
struct pf_import_tally pf_import_all(const struct pf_inputs *inputs,
                                     const struct pf_import_options *options,
                                     struct pf_consumer *out);
void pf_tell_import_tally(const struct pf_import_tally *tally);
