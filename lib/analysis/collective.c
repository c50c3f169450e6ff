#include "analysis/collective.h"

#include "query/pattern.h"

/* Rooted collectives are not here: a rank may leave a broadcast before others have come. */
#define SYNCHRONISING "(all_?reduce|all_?gather|all_?to_?all|reduce_?scatter|barrier)"
#define NCCL_KERNEL "^nccl(Dev)?Kernel"
#define DEFAULT_NAMES "^MPI_" SYNCHRONISING "([vw]|_block)?(_c|_)?($|[^a-z_])|" NCCL_KERNEL
#define STEP_NAMES "step|iter|epoch"

static void compile_own(regex_t *regex, const char *pattern)
{
    if (regcomp(regex, pattern, REG_EXTENDED | REG_NOSUB | REG_ICASE) != 0)
        pf_fail("out of memory");
}

static bool finds(const regex_t *regex, const char *text)
{
    return regexec(regex, text, 0, NULL, 0) == 0;
}

void pf_call_matcher_init(struct pf_call_matcher *matcher, const char *pattern)
{
    *matcher = (struct pf_call_matcher){.is_default = !pattern};
    const char *problem = pattern ? pf_pattern_compile(&matcher->pattern, pattern) : NULL;
    if (problem)
        pf_misuse("--match takes a regular expression, not '%s': %s", pattern, problem);
    compile_own(&matcher->name, DEFAULT_NAMES);
    compile_own(&matcher->collective, SYNCHRONISING);
    compile_own(&matcher->step, STEP_NAMES);
    pf_field_init_exact(&matcher->collective_field, pf_slice_of(PF_ARGS "Collective name"));
}

void pf_call_matcher_release(struct pf_call_matcher *matcher)
{
    pf_pattern_free(matcher->pattern);
    regfree(&matcher->name);
    regfree(&matcher->collective);
    regfree(&matcher->step);
    pf_field_release(&matcher->collective_field);
    free(matcher->near_miss);
}

bool pf_call_matches(struct pf_call_matcher *matcher, const struct pf_record *event)
{
    uint64_t serial = event->name->atom.serial;
    struct pf_match_memo *memo = &matcher->memos[serial % PF_MATCHER_MEMOS];
    if (memo->serial != serial) {
        const char *name = event->name->bytes;
        *memo = (struct pf_match_memo){
            serial, matcher->pattern
                        ? pf_pattern_matches(matcher->pattern, pf_text_slice(event->name))
                        : finds(&matcher->name, name)};
        if (!memo->matches && !matcher->near_miss && pf_slice_starts(pf_slice_of(name), "nccl:"))
            matcher->near_miss = pf_copy_string(pf_text_slice(event->name));
    }
    /* Kineto repeats annotations on the GPU's track, and they would count twice. */
    if (!memo->matches || pf_text_is(event->cat, "gpu_user_annotation"))
        return false;
    if (!matcher->is_default)
        return true;
    /* One NCCL kernel serves several collectives, so the arg is the better witness. */
    struct pf_value stated = pf_field_get(&matcher->collective_field, event);
    return finds(&matcher->collective, (stated.type == PF_TEXT ? stated.text : event->name)->bytes);
}

enum pf_call_kind pf_kind_of_call(const struct pf_call_matcher *matcher, const char *name)
{
    if (matcher->is_default || finds(&matcher->collective, name))
        return PF_CALL_COLLECTIVE;
    return finds(&matcher->step, name) ? PF_CALL_STEP : PF_CALL_UNKNOWN;
}
