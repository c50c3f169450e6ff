#include "cli/option.h"

#include <getopt.h>

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"

enum { FIRST_LONG_CODE = 256 };

static char **words; /* those that getopt is going through */

void pf_reject(const struct pf_option *option, const char *text, const char *wanted)
{
    pf_misuse("--%s takes %s, not '%s'", option->name, wanted, text);
}

void pf_set_flag(const struct pf_option *option, const char *text)
{
    (void)text;
    *(bool *)option->target = true;
}

void pf_set_string(const struct pf_option *option, const char *text)
{
    if (strchr(option->argument, '|') && !pf_is_listed(pf_slice_of(text), option->argument, '|'))
        pf_reject(option, text, option->argument);
    *(const char **)option->target = text;
}

void pf_set_string_once(const struct pf_option *option, const char *text)
{
    if (*(const char **)option->target)
        pf_misuse("--%s can be given only once here", option->name);
    pf_set_string(option, text);
}

void pf_add_to_list(const struct pf_option *option, const char *text)
{
    static struct pf_arena joined;
    const char **list = option->target;
    if (*list) {
        char *both = pf_arena_take(&joined, strlen(*list) + strlen(text) + sizeof ",");
        stpcpy(stpcpy(stpcpy(both, *list), ","), text);
        text = both;
    }
    *list = text;
}

void pf_add_string(const struct pf_option *option, const char *text)
{
    pf_strings *strings = option->target;
    PF_PUSH(*strings) = text;
}

void pf_set_integer(const struct pf_option *option, const char *text)
{
    int64_t *integer = option->target;
    if (!pf_parse_integer(pf_slice_of(text), integer) || *integer < 0)
        pf_reject(option, text, "a whole number from 0");
}

void pf_set_count(const struct pf_option *option, const char *text)
{
    int64_t count;
    if (!pf_parse_integer(pf_slice_of(text), &count) || count < 1)
        pf_reject(option, text, "a whole number from 1");
    *(size_t *)option->target = (size_t)count;
}

void pf_set_real(const struct pf_option *option, const char *text)
{
    double *real = option->target;
    if (!pf_parse_real(pf_slice_of(text), real) || *real <= 0)
        pf_reject(option, text, "a number above 0");
}

void pf_set_percent(const struct pf_option *option, const char *text)
{
    double *share = option->target;
    if (!pf_parse_real(pf_without_suffix(pf_slice_of(text), "%"), share) || *share < 0)
        pf_reject(option, text, "a percentage such as 5%");
    *share /= 100;
}

void pf_set_duration(const struct pf_option *option, const char *text)
{
    if (!pf_parse_duration(pf_slice_of(text), 0, option->target))
        pf_reject(option, text, "a time with its unit (ns, us, ms, s, min or h), such as 5ms");
}

void pf_set_size(const struct pf_option *option, const char *text)
{
    size_t *size = option->target;
    if (!pf_parse_size(pf_slice_of(text), size) || *size < PF_MEBIBYTE)
        pf_reject(option, text, "a size from 1M, such as 256M or 2G");
}

const char *pf_take_word_if(bool is_argument(const char *word))
{
    const char *word = words[optind];
    return word && word[0] != '-' && is_argument(word) ? words[optind++] : NULL;
}

static int argument_kind(const struct pf_option *option)
{
    if (!option->argument)
        return no_argument;
    return option->argument[0] == '[' ? optional_argument : required_argument;
}

static int code_of(const struct pf_option *options, size_t i)
{
    return options[i].letter ? options[i].letter : FIRST_LONG_CODE + (int)i;
}

static const struct pf_option *option_with(const struct pf_option *options, int code)
{
    for (size_t i = 0; options[i].name; i++)
        if (code_of(options, i) == code)
            return &options[i];
    return NULL;
}

static _Noreturn void reject_unknown(const struct pf_option *options, const char *word)
{
    if (option_with(options, optopt))
        pf_misuse("--%s takes no value", option_with(options, optopt)->name);
    if (optopt)
        pf_misuse("unknown option '-%c'; see --help", optopt);
    struct pf_slice name = {word + 2, strcspn(word + 2, "=")};
    for (; options->name; options++)
        if (pf_edit_distance(name, pf_slice_of(options->name)) <= PF_MIN(2, name.size / 2))
            pf_misuse("unknown option '%s'; did you mean --%s?", word, options->name);
    pf_misuse("unknown or ambiguous option '%s'; see --help", word);
}

int pf_parse_options(const struct pf_option *options, int argc, char **argv)
{
    PF_LIST(struct option) longs = {0};
    struct pf_buffer letters = {0};
    pf_append_byte(&letters, ':');
    for (size_t i = 0; options[i].name; i++) {
        const struct pf_option *option = &options[i];
        PF_PUSH(longs) =
            (struct option){option->name, argument_kind(option), NULL, code_of(options, i)};
        if (option->letter)
            pf_append_format(&letters, "%c%.*s", option->letter, argument_kind(option), "::");
    }
    PF_PUSH(longs) = (struct option){0};

    words = argv;
    for (int code;
         (code = getopt_long(argc, argv, pf_buffer_string(&letters), longs.items, NULL)) != -1;) {
        const struct pf_option *option = option_with(options, code == ':' ? optopt : code);
        if (!option)
            reject_unknown(options, argv[optind - 1]);
        if (code == ':')
            pf_misuse("--%s needs a value: %s", option->name, option->argument);
        option->set(option, optarg);
    }
    free(longs.items);
    free(letters.bytes);
    return optind;
}
