#include "formats/csv/split.h"

#include "io/lines.h"

enum { NO_QUOTE = 0xff /* a byte that UTF-8 never uses */, GROWTH = 64 * 1024 };

static int is_never_padding(unsigned char byte)
{
    (void)byte;
    return false;
}

void pf_splitter_init(struct pf_splitter *splitter, struct pf_csv_syntax syntax)
{
    *splitter = (struct pf_splitter){0};
    csv_init(&splitter->parser, CSV_REPALL_NL);
    csv_set_blk_size(&splitter->parser, GROWTH);
    csv_set_delim(&splitter->parser, (unsigned char)syntax.separator);
    if (!syntax.has_quotes) {
        csv_set_quote(&splitter->parser, NO_QUOTE);
        csv_set_space_func(&splitter->parser, is_never_padding);
    }
}

void pf_splitter_release(struct pf_splitter *splitter)
{
    csv_free(&splitter->parser);
    free(splitter->cells.items);
    free(splitter->text.bytes);
}

static void take_cell(void *bytes, size_t size, void *context)
{
    struct pf_splitter *splitter = context;
    /* One cell past the limit is enough to refuse the row. */
    if ((!size && splitter->parser.delim_char == ' ') || splitter->cells.count > PF_CELL_LIMIT)
        return;
    pf_append(&splitter->text, (struct pf_slice){bytes, size});
    PF_PUSH(splitter->cells) = (struct pf_slice){NULL, size};
}

static void end_row(int terminator, void *context)
{
    struct pf_splitter *splitter = context;
    splitter->is_in_row = terminator != '\n';
}

static void feed(struct pf_splitter *splitter, struct pf_slice bytes)
{
    struct csv_parser *parser = &splitter->parser;
    if (csv_parse(parser, bytes.bytes, bytes.size, take_cell, end_row, splitter) != bytes.size)
        pf_fail("%s", csv_strerror(csv_error(parser)));
}

bool pf_split_line(struct pf_splitter *splitter, struct pf_slice line)
{
    if (!splitter->is_in_row) {
        splitter->cells.count = splitter->text.size = 0;
        pf_slice_take(&line, PF_BYTE_ORDER_MARK); /* joined files have one in the middle */
    }
    splitter->is_in_row = true;
    feed(splitter, line);
    feed(splitter, pf_slice_of("\n"));
    if (splitter->is_in_row)
        return false;
    const char *at = splitter->text.bytes;
    for (size_t i = 0; i < splitter->cells.count; i++) {
        splitter->cells.items[i].bytes = at;
        at += splitter->cells.items[i].size;
    }
    return true;
}

size_t pf_row_extent(const struct pf_slice *cells, size_t count)
{
    while (count && !pf_without_blanks(cells[count - 1]).size)
        count--;
    return count;
}
