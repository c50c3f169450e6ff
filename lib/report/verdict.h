/* The conclusions of a report, in plain sentences. */
#pragma once

#include "record/value.h"
#include "report/page.h"

struct pf_conclusion {
    enum pf_section evidence;
    const char *command; /* gives the evidence from nested records */
    bool is_problem;
    struct pf_buffer text;
};

/* Zeroed is empty. */
typedef PF_LIST(struct pf_conclusion) pf_verdict;

void pf_verdict_release(pf_verdict *findings);

/* Starts a finding, for pf_say() to fill. */
void pf_verdict_add(pf_verdict *findings, enum pf_section evidence, const char *command);

/* Adds to the last finding. Each {} in `format` takes the next of the arguments, which are made by
 * the macros below. */
#define pf_say(findings, format, ...) \
    pf_say_words(findings, format, (const struct pf_word[]){{0}, __VA_ARGS__} + 1)

struct pf_word {
    enum {
        PF_WORD_TIME,
        PF_WORD_SHARE,
        PF_WORD_AMOUNT,
        PF_WORD_COUNT,
        PF_WORD_NAME,
        PF_WORD_WHOLE_NAME,
        PF_WORD_TEXT
    } kind;
    double number;
    const char *text;
};

#define PF_SAY_TIME(ns)                  \
    {                                    \
        PF_WORD_TIME, (double)(ns), NULL \
    }
#define PF_SAY_SHARE(part, whole)                             \
    {                                                         \
        PF_WORD_SHARE, (double)(part) / (double)(whole), NULL \
    }
#define PF_SAY_AMOUNT(number, unit)            \
    {                                          \
        PF_WORD_AMOUNT, (double)(number), unit \
    }
#define PF_SAY_COUNT(count, noun)            \
    {                                        \
        PF_WORD_COUNT, (double)(count), noun \
    } /* "2 ranks"; `noun` may be NULL */
#define PF_SAY_NAME(name)     \
    {                         \
        PF_WORD_NAME, 0, name \
    } /* short, and in quotes */
#define PF_SAY_TEXT(text)     \
    {                         \
        PF_WORD_TEXT, 0, text \
    }

void pf_say_words(pf_verdict *findings, const char *format, const struct pf_word *words);

/* `source` is the shell's words that give the nested records, and goes before each command. */
void pf_append_verdict_markup(struct pf_buffer *out, const pf_verdict *findings,
                              const char *source);
void pf_append_verdict_text(struct pf_buffer *out, const pf_verdict *findings, const char *source);
