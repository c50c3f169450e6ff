#include "expr/awk_text.h"

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "expr/lexer.h"
#include "record/record.h"

/* These lists cover mawk and gawk. */
#define KEYWORDS                                                                            \
    "BEGIN BEGINFILE END ENDFILE break case continue default delete do else exit for func " \
    "function getline if in next nextfile print printf return switch while"
#define SPECIALS                                                                                  \
    "ARGC ARGIND ARGV BINMODE CONVFMT ENVIRON ERRNO FIELDWIDTHS FILENAME FNR FPAT FUNCTAB "       \
    "IGNORECASE LINT NF NR OFMT OFS ORS PREC PROCINFO RLENGTH ROUNDMODE RSTART RT SUBSEP SYMTAB " \
    "TEXTDOMAIN FS RS include load namespace"
/* Functions that change none of their arguments. */
#define READERS                                                                           \
    "atan2 close cos exp fflush gensub index int length log rand sin sprintf sqrt srand " \
    "strftime strtonum substr system tolower toupper"
#define STATEMENT_ENDS "\n ; }"

struct scan {
    struct pf_awk_text *text;
    PF_LIST(struct pf_slice) tokens;
    PF_LIST(struct bracket {
        struct pf_slice opener; /* the token before it */
        size_t commas;
    })
    brackets; /* those that are open */
    size_t braces;
    bool is_in_begin, is_in_end;
    size_t parameters, parameters_end; /* the tokens that name those of the current function */
};

static bool is_among(struct pf_slice token, const char *words)
{
    return pf_is_listed(token, words, ' ');
}

static bool is_word(struct pf_slice token)
{
    return token.size && !pf_is_digit(*token.bytes) &&
           pf_word_end(token.bytes, false) > token.bytes;
}

/* Gives a newline for a place before the first token or after the last. */
static struct pf_slice token_at(const struct scan *scan, size_t i)
{
    return i < scan->tokens.count ? scan->tokens.items[i] : pf_slice_of("\n");
}

static bool is_at(const struct scan *scan, size_t i, const char *words)
{
    return is_among(token_at(scan, i), words);
}

/* A slash after a value divides. After any other token it opens a regular expression. */
static bool ends_value(struct pf_slice token)
{
    if (is_word(token))
        return !is_among(token, KEYWORDS);
    return strchr(")]\".", *token.bytes) || pf_is_digit(*token.bytes) || is_among(token, "++ --");
}

static const char *token_end(const struct scan *scan, const char *at)
{
    if (*at == '"' || (*at == '/' && !ends_value(token_at(scan, scan->tokens.count - 1)))) {
        const char *end = pf_literal_end(at);
        return end ? end : at + 1;
    }
    const char *end =
        pf_word_end(at, pf_is_digit(*at) || strncmp(at, PF_ARGS, strlen(PF_ARGS)) == 0);
    if (end > at)
        return end;
    return at + 1 +
           is_among((struct pf_slice){at, 1 + !!at[1]},
                    "++ -- += -= *= /= %= ^= == != <= >= && || !~");
}

static void split(struct scan *scan, const char *at)
{
    while (*(at += strspn(at, " \t\r"))) {
        if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (at[0] == '\\' && at[1] == '\n') {
            at += 2;
        } else if (*at == '\n' && is_at(scan, scan->tokens.count - 1, ", && ||")) {
            at++;
        } else {
            const char *end = token_end(scan, at);
            PF_PUSH(scan->tokens) = pf_slice_between(at, end);
            at = end;
        }
    }
}

size_t pf_awk_text_add_name(struct pf_awk_text *text, struct pf_slice name, unsigned uses)
{
    if (!text->pool)
        text->pool = pf_pool_new();
    const struct pf_text *known = pf_pool_text(text->pool, name);
    size_t number = pf_pool_number(text->pool, &known->atom);
    if (number == text->names.count)
        PF_PUSH(text->names) = (struct pf_awk_name){.name = known};
    text->names.items[number].uses |= uses;
    return number;
}

static void mention(struct scan *scan, size_t first, size_t last, struct pf_slice name,
                    unsigned uses)
{
    struct pf_slice start = token_at(scan, first), end = token_at(scan, last);
    struct pf_slice whole = {start.bytes, (size_t)(end.bytes - start.bytes) + end.size};
    if (scan->is_in_begin && uses & PF_AWK_ASSIGNS)
        uses |= PF_AWK_IS_GIVEN;
    size_t number = pf_awk_text_add_name(scan->text, name, uses);
    scan->text->names.items[number].is_read_in_end |= scan->is_in_end && !uses;
    scan->text->names.items[number].is_set_in_end |= scan->is_in_end && uses;
    PF_PUSH(scan->text->mentions) = (struct pf_awk_mention){whole, number};
}

static unsigned uses_at(const struct scan *scan, size_t i)
{
    struct pf_slice word = token_at(scan, i);
    struct bracket bracket = scan->brackets.count ? PF_LAST(scan->brackets) : (struct bracket){0};
    struct pf_slice opener = bracket.opener;
    bool is_split_into = is_among(opener, "split patsplit") && bracket.commas == 1;
    if (word.bytes[word.size] == '(' || is_at(scan, i + 1, "[") || is_split_into ||
        is_at(scan, i - 1, "in delete function func"))
        return PF_AWK_OWNS;
    if (is_at(scan, i - 1, "$"))
        return 0;
    if (is_at(scan, i + 1, "+= ++") || is_at(scan, i - 1, "++"))
        return PF_AWK_ASSIGNS | PF_AWK_ACCUMULATES;
    if (is_at(scan, i + 1, "= -= *= /= %= ^= --") || is_at(scan, i - 1, "-- getline"))
        return PF_AWK_ASSIGNS;
    bool is_argument = is_at(scan, i - 1, "( ,") && is_at(scan, i + 1, ") ,") && is_word(opener) &&
                       !is_among(opener, KEYWORDS) && !is_among(opener, READERS);
    bool is_loop_variable = is_at(scan, i - 2, "for") && is_at(scan, i + 1, "in");
    return is_argument || is_loop_variable ? PF_AWK_BORROWS : 0;
}

static bool is_parameter(const struct scan *scan, struct pf_slice word)
{
    for (size_t i = scan->parameters; i < scan->parameters_end; i++)
        if (pf_slice_equal(scan->tokens.items[i], word))
            return true;
    return false;
}

/* The token is args, or args.key. */
static void scan_args(struct scan *scan, size_t i)
{
    struct pf_slice word = token_at(scan, i), key = token_at(scan, i + 2);
    struct pf_buffer element = {0};
    bool is_dotted = pf_slice_starts(word, PF_ARGS);
    bool is_constant = is_at(scan, i + 1, "[") && *key.bytes == '"' && is_at(scan, i + 3, "]");
    scan->text->needs_all_args |= !(is_dotted || is_constant) || is_at(scan, i - 1, "delete");
    if (is_dotted)
        pf_append_format(&element, "args[\"%.*s\"]", (int)(word.size - strlen(PF_ARGS)),
                         word.bytes + strlen(PF_ARGS));
    else if (is_constant)
        pf_append_format(&element, "args[%.*s]", (int)key.size, key.bytes);
    if (element.size)
        mention(scan, i, is_dotted ? i : i + 3, pf_buffer_slice(&element), 0);
    free(element.bytes);
}

static void scan_word(struct scan *scan, size_t i)
{
    struct pf_slice word = token_at(scan, i);
    if (is_at(scan, i, "function func")) {
        scan->parameters = scan->parameters_end = i + 3;
        while (scan->parameters_end < scan->tokens.count && !is_at(scan, scan->parameters_end, ")"))
            scan->parameters_end++;
    } else if (is_parameter(scan, word) || is_among(word, KEYWORDS) || is_among(word, READERS)) {
        return;
    } else if (pf_slice_starts(word, PF_ARGS) || pf_slice_is(word, "args")) {
        scan_args(scan, i);
    } else if (!is_among(word, SPECIALS)) {
        mention(scan, i, i, word, uses_at(scan, i));
    } else if (is_among(word, "FS RS") && uses_at(scan, i) & PF_AWK_ASSIGNS) {
        pf_misuse("the program sets %.*s, which pf-awk needs for itself", PF_SHOW(word));
    }
}

static bool is_pattern_without_action(const struct scan *scan, size_t i)
{
    return !scan->braces && !scan->brackets.count && is_at(scan, i + 1, "\n ;") &&
           !is_at(scan, i, STATEMENT_ENDS) && !scan->parameters_end;
}

static bool uses_line(const struct scan *scan, size_t i)
{
    struct pf_slice token = token_at(scan, i);
    bool is_bare_regex =
        *token.bytes == '/' && token.size > 2 && !is_at(scan, i - 1, "~ !~") &&
        !(is_at(scan, i - 1, "( ,") && scan->brackets.count &&
          is_among(PF_LAST(scan->brackets).opener, "sub gsub gensub match split patsplit"));
    return is_bare_regex || is_at(scan, i, "$ NF") ||
           (is_at(scan, i, "print") && is_at(scan, i + 1, STATEMENT_ENDS " > |")) ||
           (is_at(scan, i, "length") && !is_at(scan, i + 1, "(")) ||
           is_pattern_without_action(scan, i);
}

static void follow_structure(struct scan *scan, size_t i)
{
    scan->is_in_begin |= is_at(scan, i, "BEGIN");
    scan->is_in_end |= is_at(scan, i, "END");
    if (is_at(scan, i, "( [")) {
        PF_PUSH(scan->brackets) = (struct bracket){token_at(scan, i - is_at(scan, i, "(")), 0};
    } else if (is_at(scan, i, ",") && scan->brackets.count) {
        PF_LAST(scan->brackets).commas++;
    } else if (is_at(scan, i, ") ]") && scan->brackets.count) {
        scan->brackets.count--;
    } else if (is_at(scan, i, "{")) {
        scan->braces++;
    } else if (is_at(scan, i, "}") && scan->braces && --scan->braces == 0) {
        scan->parameters = scan->parameters_end = 0;
        scan->is_in_begin = scan->is_in_end = false;
    }
}

/* Needs a unit even after 0, since a bare 0 may be a rank or a key. */
static bool parse_time(struct pf_slice text, int64_t *ns)
{
    return pf_parse_duration(text, 0, ns) && !pf_is_digit(text.bytes[text.size - 1]);
}

void pf_append_for_awk(struct pf_buffer *out, struct pf_slice value)
{
    int64_t ns;
    if (parse_time(value, &ns))
        pf_append_microseconds(out, ns);
    else
        pf_append(out, value);
}

void pf_awk_text_rewrite(const struct pf_awk_text *text, struct pf_buffer *out)
{
    const struct pf_awk_name *names = text->names.items;
    const char *rest = text->program;
    for (size_t i = 0; i < text->mentions.count; i++) {
        const struct pf_awk_mention *mention = &text->mentions.items[i];
        pf_append(out, pf_slice_between(rest, mention->text.bytes));
        if (mention->name == PF_AWK_TIME)
            pf_append_for_awk(out, mention->text);
        else if (names[mention->name].column)
            pf_append_format(out, "$%zu", names[mention->name].column);
        else if (pf_slice_starts(mention->text, PF_ARGS))
            pf_append(out, pf_text_slice(names[mention->name].name));
        else
            pf_append(out, mention->text);
        rest = mention->text.bytes + mention->text.size;
    }
    pf_append_string(out, rest);
}

void pf_awk_text_scan(struct pf_awk_text *text, const char *program)
{
    struct scan scan = {.text = text};
    text->program = program;
    split(&scan, program);
    for (size_t i = 0; i < scan.tokens.count; i++) {
        follow_structure(&scan, i);
        struct pf_slice token = scan.tokens.items[i];
        if (is_word(token))
            scan_word(&scan, i);
        else if (parse_time(token, &(int64_t){0}))
            PF_PUSH(text->mentions) = (struct pf_awk_mention){token, PF_AWK_TIME};
        text->needs_line |= uses_line(&scan, i);
        text->may_change_line |= is_at(&scan, i, "$ NF getline sub gsub");
    }
    free(scan.tokens.items);
    free(scan.brackets.items);
}

void pf_awk_text_release(struct pf_awk_text *text)
{
    pf_pool_free(text->pool);
    free(text->names.items);
    free(text->mentions.items);
}
