#include "formats/pylom/tag.h"

#include "formats/integers.h"

/* --timestamp-output puts the likes of this before a tag. */
#define TIME_STAMP "Mon Jan  1 00:00:00 2000"

enum { LONGEST_JOB_ID = 300 };

/* Takes srun's " 3: " or MPICH's "[3] " off the line. */
static void take_label(struct pf_slice *line, int64_t *rank)
{
    const char *start = line->bytes, *end = start + line->size;
    bool has_bracket = pf_slice_starts(*line, "[");
    for (start += has_bracket; start < end && *start == ' ';)
        start++;
    const char *at = start + pf_count_digits(pf_slice_between(start, end));
    if (at < end && *at == (has_bracket ? ']' : ':') && (at + 1 == end || at[1] == ' ') &&
        pf_parse_rank(pf_slice_between(start, at), rank))
        *line = pf_slice_from(*line, PF_MIN((size_t)(at + 2 - line->bytes), line->size));
}

/* The size of what precedes "[JOB,RANK]" and its time stamp at the end of `text`. */
static size_t size_before_tag(struct pf_slice text, int64_t *rank)
{
    const char *end = text.bytes + text.size;
    size_t reach = PF_MIN(text.size, LONGEST_JOB_ID);
    const char *open = pf_slice_ends(text, "]") ? memrchr(end - reach, '[', reach) : NULL;
    const char *comma = open ? memchr(open, ',', (size_t)(end - open)) : NULL;
    *rank = -1;
    if (comma && pf_parse_rank(pf_slice_between(comma + 1, end - 1), rank))
        end = open;
    size_t size = (size_t)(end - text.bytes);
    bool is_stamped = size >= strlen(TIME_STAMP) && end[-8] == ':' && end[-11] == ':';
    return is_stamped ? size - strlen(TIME_STAMP) : size;
}

/* Splits `line` at its first tag of Open MPI, into `before` and `after`. */
static bool split_at_tag(struct pf_slice line, struct pf_slice *before,
                         struct pf_tagged_text *after)
{
    for (const char *at = line.bytes, *end = at + line.size;
         (at = memchr(at, '<', (size_t)(end - at))); at++) {
        struct pf_slice tag = pf_slice_between(at, end);
        after->is_stderr = pf_slice_take(&tag, "<stderr>:");
        if (!after->is_stderr && !pf_slice_take(&tag, "<stdout>:"))
            continue;
        *before = pf_slice_between(line.bytes, at);
        before->size = size_before_tag(*before, &after->rank);
        after->text = tag;
        return true;
    }
    return false;
}

void pf_take_tagged_text(struct pf_slice *line, struct pf_tagged_text *piece)
{
    struct pf_slice before;
    struct pf_tagged_text next;
    bool is_first = !piece->text.bytes, has_tag = split_at_tag(*line, &before, &next);
    if (has_tag && !before.size) {
        *piece = next;
        *line = next.text;
        has_tag = split_at_tag(*line, &before, &next);
    } else if (is_first) {
        piece->rank = -1;
        if (!has_tag)
            take_label(line, &piece->rank);
    }
    piece->text = has_tag ? before : *line;
    piece->ends_line = !has_tag;
    *line = pf_slice_from(*line, piece->text.size);
}
