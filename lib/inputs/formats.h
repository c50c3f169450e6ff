/* The formats that pf-parse reads, and the choice of one for a file. */
#pragma once

#include "formats/import.h"

#define PF_FORMAT_NAMES "trace|sqlite|table|swift|minddata|timers|otf2|open-mpi"

/* Takes off a UTF-8 byte order mark, and peeks at what a format is recognised by. */
struct pf_slice pf_peek_past_bom(struct pf_source *source);

/* The format that is named `wanted`, or for NULL the one that recognises the file; else NULL. */
const struct pf_format *pf_format_of(const char *path, struct pf_slice start, const char *wanted);

/* For a folder that holds the parts of an archive, the file that stands for it; else NULL. Release
 * with free(). */
char *pf_archive_of_folder(const char *folder);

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

struct pf_remarks {
    struct pf_occurrences {
        int64_t count;
        const char *first_file;
    } kinds[PF_REMARKS];
};

/* Puts the file's records, and then its mark. False if it gave nothing, being damaged or in no
 * known format. If it `is_alone` among the inputs, that is a failure. */
bool pf_import_file(struct pf_import *import, bool is_alone, struct pf_remarks *remarks);
void pf_tell_remarks(const struct pf_remarks *remarks);
