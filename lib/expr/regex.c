#include "expr/regex.h"

#include "base/text.h"
#include "record/atom.h"

enum goal { ANY_MATCH, LONGEST_MATCH, FIRST_GROUP };

#ifdef PF_HAVE_PCRE2

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Stated in docs/limits.md. */
enum { STEP_LIMIT = 1000000, HEAP_LIMIT_KIB = 16 * 1024 };

/* The DFA's workspace, in ints. It bounds the states that are live at once, and so the time. */
enum { LEAST_WORKSPACE = 2000, WORKSPACE_PER_BYTE = 12 };

struct pf_regex {
    pcre2_code *code;
    pcre2_match_context *limits;
    char *source;
    size_t workspace_size;
    uint32_t group_count;
};

static void *allocated(void *memory)
{
    if (!memory)
        pf_fail("out of memory");
    return memory;
}

static const char *describe(int error)
{
    static _Thread_local PCRE2_UCHAR message[256];
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        pf_fail("out of memory");
    pcre2_get_error_message(error, message, sizeof message);
    return (const char *)message;
}

const char *pf_regex_compile(struct pf_regex **compiled, const char *source)
{
    /* As in awk, a newline is a character like any other, and any alphabet has letters. */
    const uint32_t options =
        PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C;
    int error;
    size_t error_offset, size = strlen(source);
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, size, options, &error, &error_offset, NULL);
    if (!code)
        return describe(error);
    (void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* without it, matching is only slower */

    struct pf_regex *regex = *compiled = PF_NEW(struct pf_regex);
    regex->code = code;
    regex->source = pf_copy_string(pf_slice_of(source));
    regex->workspace_size = LEAST_WORKSPACE + WORKSPACE_PER_BYTE * size;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
    regex->limits = allocated(pcre2_match_context_create(NULL));
    pcre2_set_match_limit(regex->limits, STEP_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    return NULL;
}

void pf_regex_free(struct pf_regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    pcre2_match_context_free(regex->limits);
    free(regex->source);
    free(regex);
}

static bool is_answer(int result)
{
    return result >= 0 || result == PCRE2_ERROR_NOMATCH;
}

/* The quicker of PCRE2's two matchers, but some regexes take it exponential time. */
static int backtrack(const struct pf_regex *regex, struct pf_slice text, size_t from,
                     pcre2_match_data *data)
{
    int result = pcre2_match(regex->code, (PCRE2_SPTR)text.bytes, text.size, from,
                             PCRE2_NO_UTF_CHECK, data, regex->limits);
    if (result != PCRE2_ERROR_JIT_STACKLIMIT)
        return result;
    return pcre2_match(regex->code, (PCRE2_SPTR)text.bytes, text.size, from,
                       PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, data, regex->limits);
}

/* PCRE2's other matcher follows every alternative at once. It finds the longest match, but knows no
 * groups. */
static int run_dfa(const struct pf_regex *regex, struct pf_slice text, size_t from,
                   pcre2_match_data *data)
{
    int *workspace = allocated(malloc(regex->workspace_size * sizeof *workspace));
    int result =
        pcre2_dfa_match(regex->code, (PCRE2_SPTR)text.bytes, text.size, from, PCRE2_NO_UTF_CHECK,
                        data, regex->limits, workspace, regex->workspace_size);
    free(workspace);
    return result;
}

static bool find(const struct pf_regex *regex, enum goal goal, struct pf_slice text, size_t from,
                 struct pf_slice *match)
{
    size_t group = goal == FIRST_GROUP && regex->group_count;
    pcre2_match_data *data = allocated(pcre2_match_data_create(2, NULL));
    int result = (goal == LONGEST_MATCH ? run_dfa : backtrack)(regex, text, from, data);
    if (goal == ANY_MATCH && !is_answer(result)) {
        int retried = run_dfa(regex, text, from, data);
        result = is_answer(retried) ? retried : result;
    }
    const size_t *bounds = pcre2_get_ovector_pointer(data) + 2 * group;
    bool is_found = result >= 0 && bounds[0] != PCRE2_UNSET;
    if (is_found)
        *match = (struct pf_slice){text.bytes + bounds[0], bounds[1] - bounds[0]};
    pcre2_match_data_free(data);
    if (!is_answer(result))
        pf_fail("cannot tell whether /%.*s/ matches '%.*s': %s; simplify the regular expression",
                PF_SHOW(pf_slice_of(regex->source)), PF_SHOW(text), describe(result));
    return is_found;
}

#else

static _Noreturn void fail_without_pcre2(void)
{
    pf_fail("this build has no regular expressions; install libpcre2-dev, and build pf again");
}

const char *pf_regex_compile(struct pf_regex **compiled, const char *source)
{
    (void)compiled, (void)source;
    fail_without_pcre2();
}

void pf_regex_free(struct pf_regex *regex)
{
    (void)regex;
}

static bool find(const struct pf_regex *regex, enum goal goal, struct pf_slice text, size_t from,
                 struct pf_slice *match)
{
    (void)regex, (void)goal, (void)text, (void)from, (void)match;
    fail_without_pcre2();
}

#endif

bool pf_regex_matches(const struct pf_regex *regex, struct pf_slice text)
{
    struct pf_slice match;
    return find(regex, ANY_MATCH, text, 0, &match);
}

bool pf_regex_capture(const struct pf_regex *regex, struct pf_slice text, struct pf_buffer *capture)
{
    struct pf_buffer valid = {0};
    struct pf_slice match;
    pf_append_utf8(&valid, text);
    bool is_found = find(regex, FIRST_GROUP, pf_buffer_slice(&valid), 0, &match);
    capture->size = 0;
    if (is_found)
        pf_append(capture, match);
    free(valid.bytes);
    return is_found;
}

static void append_replacement(struct pf_buffer *buffer, struct pf_slice replacement,
                               struct pf_slice matched)
{
    for (size_t i = 0; i < replacement.size && buffer->size <= PF_TEXT_LIMIT; i++) {
        if (replacement.bytes[i] == '&') {
            pf_append(buffer, matched);
            continue;
        }
        i += pf_slice_starts(pf_slice_from(replacement, i), "\\&");
        pf_append_byte(buffer, replacement.bytes[i]);
    }
}

void pf_append_replaced(struct pf_buffer *buffer, const struct pf_regex *regex,
                        struct pf_slice text, struct pf_slice replacement, size_t count)
{
    size_t copied = 0, from = 0;
    bool has_matched = false;
    for (struct pf_slice match;
         count && from <= text.size && find(regex, LONGEST_MATCH, text, from, &match);) {
        size_t start = (size_t)(match.bytes - text.bytes), end = start + match.size;
        /* An empty match does not count right after another match. */
        if (end > start || !has_matched || start > copied) {
            pf_append(buffer, (struct pf_slice){text.bytes + copied, start - copied});
            append_replacement(buffer, replacement, match);
            copied = end;
            has_matched = true;
            count--;
        }
        if (buffer->size > PF_TEXT_LIMIT)
            break;
        from = end + (end == start);
        while (from < text.size && (text.bytes[from] & 0xc0) == 0x80)
            from++;
    }
    pf_append(buffer, pf_slice_from(text, copied));
}
