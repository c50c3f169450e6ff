/* CSV and TSV files. A sample of the first rows gives the syntax, the header and the column types.
 * libcsv splits the rows, except those of plain numbers, which workers parse in place. */
#include <fnmatch.h>

#include "formats/csv/plain.h"
#include "formats/import.h"
#include "io/workers.h"
#include "record/rows.h"
#include "record/table_fields.h"

enum { SAMPLE_SIZE = 1 << 20, BLOCK_SIZE = 256 * 1024, TEXT_BUDGET = 4 << 20 };

struct reader {
    struct pf_import *import;
    struct pf_splitter splitter;
    unsigned long long row_line; /* on which the splitter's row starts */
    size_t row_size;
    const struct pf_sample_row *header; /* NULL if there is none */
    struct pf_csv_columns columns;
    bool may_be_plain;
    struct pf_plain_table plain;
    struct pf_plain_table as_sampled; /* for workers, as a later cell may prove a decimal mark */
    struct pf_rows rows;
    struct pf_pool *names, *texts;
    const struct pf_schema *schema;
    struct pf_value *values;
};

static void put_row(struct reader *reader, uint64_t line)
{
    struct pf_record row = pf_row(reader->schema, reader->values);
    reader->values[reader->schema->count - 1].integer = line;
    pf_import_put(reader->import, &row);
}

/* As after `cat a.csv b.csv`. */
static bool repeats_header(const struct reader *reader, const struct pf_slice *cells, size_t extent)
{
    if (!reader->header || extent != reader->header->extent)
        return false;
    for (size_t i = 0; i < extent; i++)
        if (!pf_slice_equal(pf_without_blanks(cells[i]), reader->header->cells[i]))
            return false;
    return true;
}

static void take_cells(struct reader *reader, const struct pf_slice *cells, unsigned long long line)
{
    struct pf_value *value = reader->values;
    if (pf_pool_size(reader->texts) > TEXT_BUDGET)
        pf_pool_clear(reader->texts);
    for (size_t i = 0; i < reader->columns.count; i++) {
        if (!reader->columns.items[i].name) {
            if (!pf_without_blanks(cells[i]).size)
                continue;
            pf_import_skip(reader->import, "line %llu: column %zu has a cell, but no name", line,
                           i + 1);
            return;
        }
        if (!pf_csv_read_cell(&reader->columns, i, cells[i], reader->texts, value++)) {
            pf_import_cut(reader->import,
                          "line %llu: '%.*s' is ambiguous, as its mark may separate thousands or "
                          "decimals; save the numbers with a decimal point and no grouping, and "
                          "with commas between them",
                          line, PF_SHOW(cells[i]));
            return;
        }
    }
    put_row(reader, line);
}

static void take_row(struct reader *reader, unsigned long long line)
{
    const struct pf_slice *cells = reader->splitter.cells.items;
    size_t count = reader->splitter.cells.count, extent = pf_row_extent(cells, count);
    size_t width = reader->columns.count;
    if (!extent || repeats_header(reader, cells, extent))
        return;
    bool fits = count >= width && extent <= width;
    /* A line that starts with # is a comment, unless it fits the table and its first cell may be a
     * name or a spreadsheet's error, such as #N/A. */
    bool may_be_cell =
        !reader->columns.items[0].holds_numbers || pf_is_error_cell(pf_without_blanks(cells[0]));
    if (pf_slice_starts(cells[0], "#") && !(fits && may_be_cell))
        return;
    if (fits)
        take_cells(reader, cells, line);
    else
        pf_import_skip(reader->import, "line %llu: %zu cell%s, where the %s has %zu", line, count,
                       pf_plural((int64_t)count), reader->header ? "header" : "table", width);
}

static void split_line(struct reader *reader, struct pf_slice line, uint64_t number)
{
    if (!reader->splitter.is_in_row) {
        reader->row_line = number;
        reader->row_size = 0;
    }
    reader->row_size += line.size + 1;
    if (pf_split_line(&reader->splitter, line))
        take_row(reader, reader->row_line);
}

static bool goes_on(const struct reader *reader)
{
    return !reader->import->facts.is_cut && reader->row_size <= PF_LINE_LIMIT;
}

struct block {
    struct pf_job job;
    struct reader *reader;
    struct pf_lines lines;
    struct pf_batch *batch; /* NULL unless every line is a plain row */
};

static void parse_plain_rows(struct pf_job *job)
{
    struct block *block = (struct block *)job;
    const struct reader *reader = block->reader;
    if (reader->may_be_plain && (block->batch = pf_plain_rows(&reader->as_sampled, block->lines)))
        pf_prepare_batch(reader->import->out, block->batch);
}

static void put_block(struct pf_job *job)
{
    struct block *block = (struct block *)job;
    struct reader *reader = block->reader;
    if (block->batch && !reader->splitter.is_in_row && goes_on(reader)) {
        reader->import->facts.records += (int64_t)block->batch->count;
        pf_put_batch(&reader->rows, block->batch, reader->import->out);
    } else {
        for (struct pf_slice line; goes_on(reader) && pf_lines_next(&block->lines, &line);)
            if (reader->may_be_plain && !reader->splitter.is_in_row &&
                pf_plain_row(&reader->plain, line, reader->values))
                put_row(reader, block->lines.number);
            else
                split_line(reader, line, block->lines.number);
    }
    pf_batch_release(block->batch);
    pf_lines_release(&block->lines);
    free(block);
}

static void read_rows(struct reader *reader, uint64_t first_line)
{
    struct pf_lines lines = pf_lines_of(reader->import->source), next;
    struct pf_queue queue = {0};
    for (struct pf_slice line; lines.number + 1 < first_line && pf_lines_next(&lines, &line);)
        continue;
    /* The first block has the header, and so takes the slow way, line by line. It is kept short. */
    for (size_t size = 1; goes_on(reader) && pf_lines_take_block(&lines, size, &next);
         size = BLOCK_SIZE) {
        struct block *block = PF_NEW(struct block);
        *block = (struct block){{.run = parse_plain_rows, .finish = put_block}, reader, next, NULL};
        pf_queue_submit(&queue, &block->job);
    }
    pf_queue_drain(&queue);
    if (goes_on(reader))
        pf_import_check_lines(reader->import, &lines);
    if (reader->splitter.is_in_row)
        pf_import_cut(reader->import, "line %llu: a quote opens here, and is not closed",
                      reader->row_line);
    pf_lines_release(&lines);
}

static void name_fields(struct reader *reader)
{
    const struct pf_text **names = pf_allocate(reader->columns.count + 1, sizeof *names);
    size_t count = 0;
    reader->may_be_plain = !reader->import->options->no_cache;
    for (size_t i = 0; i < reader->columns.count; i++) {
        const struct pf_csv_column *column = &reader->columns.items[i];
        reader->may_be_plain &= column->name && column->holds_numbers && !column->is_time;
        if (column->name)
            names[count++] = column->name;
    }
    names[count++] = pf_pool_string(reader->names, PF_LINE_FIELD);
    reader->schema = pf_pool_schema(reader->names, names, count);
    reader->values = pf_allocate(count, sizeof *reader->values);
    reader->values[count - 1].type = PF_INTEGER;
    free(names);
}

static void read_csv(struct pf_import *import, const struct pf_sample *sample,
                     struct pf_csv_start start)
{
    struct reader reader = {
        .import = import, .header = start.header, .names = pf_pool_new(), .texts = pf_pool_new()};
    reader.columns = pf_csv_columns_of(sample, start, reader.names);
    pf_splitter_init(&reader.splitter, sample->syntax);
    name_fields(&reader);
    struct pf_csv_column *sampled = pf_allocate(reader.columns.count, sizeof *sampled);
    memcpy(sampled, reader.columns.items, reader.columns.count * sizeof *sampled);
    reader.plain =
        (struct pf_plain_table){reader.columns.items, reader.schema, sample->syntax.separator};
    reader.as_sampled = (struct pf_plain_table){sampled, reader.schema, sample->syntax.separator};
    /* The header comes by again, and is left out as a repeat. */
    read_rows(&reader, (start.header ? start.header : &sample->rows.items[start.body])->line);
    free(sampled);
    free(reader.values);
    pf_splitter_release(&reader.splitter);
    pf_csv_columns_release(&reader.columns);
    pf_pool_free(reader.texts);
    pf_pool_free(reader.names);
    pf_rows_release(&reader.rows);
}

/* If the file goes on after `start`, its unfinished last line is left out. */
static struct pf_sample sample_of(struct pf_slice start, size_t asked)
{
    if (start.size >= asked)
        while (start.size && start.bytes[start.size - 1] != '\n' &&
               start.bytes[start.size - 1] != '\r')
            start.size--;
    return pf_sample_csv(start);
}

/* Three rows of three numbers may be a dense matrix, as Open MPI's monitoring writes one. */
static bool may_be_grid(const struct pf_sample *sample, struct pf_csv_start start)
{
    size_t rows = 0;
    for (size_t i = start.body; i < sample->rows.count; i++) {
        const struct pf_sample_row *row = &sample->rows.items[i];
        if (row->extent == PF_UNNAMED_WIDTH && row->numbers == PF_UNNAMED_WIDTH)
            rows++;
        else if (!pf_slice_starts(row->cells[0], "#"))
            return false;
    }
    return !start.header && rows == PF_UNNAMED_WIDTH;
}

static void read_file(struct pf_import *import)
{
    struct pf_sample sample = sample_of(pf_source_peek(import->source, SAMPLE_SIZE), SAMPLE_SIZE);
    struct pf_csv_start start = pf_find_csv_start(&sample);
    const struct pf_sample_row *usual = &sample.usual;
    if (!sample.rows.count)
        pf_import_cut(import, "no whole row is in its first MiB");
    else if (usual->count > PF_CELL_LIMIT)
        pf_import_cut(import, "it has more columns than the limit of %d", PF_CELL_LIMIT);
    else if (may_be_grid(&sample, start))
        pf_import_cut(
            import, "its three rows of three numbers may be a grid of three ranks, or three pairs; "
                    "write a row for each pair, under the header src,dst,value");
    else if (start.header || (usual->extent == PF_UNNAMED_WIDTH &&
                              usual->numbers == PF_UNNAMED_WIDTH && start.body < sample.rows.count))
        read_csv(import, &sample, start);
    else
        pf_import_cut(import,
                      "line %llu has %zu cell%s, with no header of as many names above; add one "
                      "(only three columns of numbers can do without)",
                      (unsigned long long)usual->line, usual->extent,
                      pf_plural((int64_t)usual->extent));
    pf_sample_release(&sample);
}

static bool is_named_as_table(const char *path)
{
    return fnmatch("*.[ct]sv?(.gz|.zst)", path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool recognises(const char *path, struct pf_slice start)
{
    if (memchr(start.bytes, '\0', PF_MIN(start.size, 16))) /* binary, or UTF-16 */
        return false;
    if (is_named_as_table(path))
        return true;
    struct pf_sample sample = sample_of(start, PF_FORMAT_PEEK);
    bool is_table = pf_is_surely_csv(&sample, pf_find_csv_start(&sample));
    pf_sample_release(&sample);
    return is_table;
}

const struct pf_format pf_csv_format = {
    .name = "table", .holds = PF_HOLDS_ROWS, .recognises = recognises, .read = read_file};
