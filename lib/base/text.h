/* Users' text: made valid UTF-8 on the way in, and kept harmless on the way out. */
#pragma once

#include "base/buffer.h"

/* The size of the longest prefix that is valid UTF-8. */
size_t pf_utf8_prefix(struct pf_slice text);

/* Appends `text` with each byte that is not UTF-8 spelled \xNN, so that names stay distinct. */
void pf_append_utf8(struct pf_buffer *buffer, struct pf_slice text);

/* For a terminal or a picture: control characters become \t, \n, \r or \xNN. */
void pf_append_printable(struct pf_buffer *buffer, struct pf_slice text);

/* A TSV cell: as printable, and with backslashes doubled so that it can be read back. */
void pf_append_tsv(struct pf_buffer *buffer, struct pf_slice text);

/* A JSON string with its quotes. `text` is valid UTF-8. */
void pf_append_json(struct pf_buffer *buffer, struct pf_slice text);

/* Characters in valid UTF-8. */
size_t pf_character_count(struct pf_slice text);

/* The columns that printable text takes on a terminal: two for 漢, none for a combining accent. */
size_t pf_display_width(struct pf_slice text);

/* Whether `word` is an item of `list`. */
bool pf_is_listed(struct pf_slice word, const char *list, char separator);
/* The same for a list that spaces part, in any letter case: so not for the names of fields. */
bool pf_is_among(struct pf_slice word, const char *words);

static inline bool pf_starts_in_any_case(struct pf_slice text, const char *prefix)
{
    return text.size >= strlen(prefix) && strncasecmp(text.bytes, prefix, strlen(prefix)) == 0;
}

/* What follows the white space that `text` starts with, line ends included. */
struct pf_slice pf_after_space(struct pf_slice text);

/* Insertions, deletions and changes that turn one short word into the other. */
size_t pf_edit_distance(struct pf_slice a, struct pf_slice b);
