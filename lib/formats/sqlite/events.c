/* Rows go straight into a batch's columns. What a name or a track means is worked out once for each
 * batch, so most rows cost a few integers from SQLite and three looks into a memo. */
#include "formats/sqlite/events.h"

#include "base/text.h"
#include "formats/sqlite/fields.h"
#include "formats/sqlite/names.h"
#include "formats/sqlite/scan.h"
#include "record/rows.h"

enum { NO_KEY = -1 };

/* Its numbers are ids in the batch's dictionaries. */
struct label {
    uint32_t id, class, collective, queues;
    enum pf_region region;
    bool is_range;
};

struct track {
    int64_t pid, tid, device; /* the last is NO_KEY on the host */
    uint32_t id;              /* in the batch's dictionary, */
    uint64_t batch;           /* if this is the current one */
};

struct events {
    const struct pf_database *database;
    struct pf_import *import;
    sqlite3_stmt *pid_of, *tid_of, *device_of;
    int64_t origin;
    uint64_t kept; /* the fields that the options leave */
    struct pf_table_scan scan;

    struct pf_memo track_places, host_processes, context_devices;
    PF_LIST(struct track) tracks;

    /* These start anew with each batch, and so with each table. */
    struct pf_builder builder;
    uint64_t batch;
    struct pf_memo label_places, triples, schemas;
    struct pf_dict spelled_labels; /* numbers the labels that rows give as text */
    PF_LIST(struct label) labels;

    struct pf_rows rows;
    struct pf_buffer text, name, cat;
};

static void flush(struct events *self)
{
    struct pf_import *import = self->import;
    if (self->builder.count) {
        struct pf_part part = {pf_slice_of(import->facts.file), import->facts.rank,
                               .rank_is_place = import->facts.rank_is_place};
        pf_builder_fill(&self->builder, PF_COLUMN_PART,
                        pf_dict_intern(&self->builder.dicts[PF_COLUMN_PART],
                                       pf_encode_part(&self->builder.entry, part)));
        struct pf_batch *batch = pf_builder_seal(&self->builder);
        import->facts.records += (int64_t)batch->count;
        pf_put_batch(&self->rows, batch, import->out);
        pf_batch_release(batch);
    }
    pf_builder_clear(&self->builder);
    pf_memo_clear(&self->label_places);
    pf_memo_clear(&self->triples);
    pf_memo_clear(&self->schemas);
    pf_dict_clear(&self->spelled_labels);
    self->labels.count = 0;
    self->batch++;
}

static struct pf_slice as_utf8(struct pf_buffer *buffer, struct pf_slice text)
{
    buffer->size = 0;
    pf_append_utf8(buffer, text);
    return pf_buffer_slice(buffer);
}

static uint32_t intern(struct events *self, enum pf_column dict, struct pf_slice entry)
{
    return pf_dict_intern(&self->builder.dicts[dict], entry);
}

static uint32_t intern_string(struct events *self, const char *string)
{
    return string ? intern(self, PF_COLUMN_TEXT, pf_slice_of(string)) : 0;
}

static uint32_t intern_label(struct events *self, struct pf_label label)
{
    return intern(self, PF_COLUMN_LABEL, pf_encode_label(&self->builder.entry, label));
}

PF_INLINE size_t add_row(struct events *self, unsigned kind, uint32_t thread, uint32_t label,
                         const struct pf_sql_fields *fields)
{
    struct pf_builder *builder = &self->builder;
    size_t row = pf_builder_add_rows(builder, 1);
    pf_builder_set(builder, PF_COLUMN_KIND, row, kind);
    pf_builder_set(builder, PF_COLUMN_THREAD, row, thread);
    pf_builder_set(builder, PF_COLUMN_LABEL, row, label);
    pf_sql_fields_put(fields, builder, row, &self->schemas);
    return row;
}

/* Processes that share a GPU number their streams alike, so its pid is a word that has theirs. */
static uint32_t intern_thread(struct events *self, const struct track *track)
{
    struct pf_thread thread = {.pid.number = track->pid, .tid.number = track->tid};
    if (track->device != NO_KEY) {
        self->text.size = 0;
        pf_append_format(&self->text, "%lld:gpu%lld", (long long)track->pid,
                         (long long)track->device);
        thread.pid = (struct pf_thread_id){.word = pf_buffer_slice(&self->text)};
    }
    return intern(self, PF_COLUMN_THREAD, pf_encode_thread(&self->builder.entry, thread));
}

static uint32_t intern_async_thread(struct events *self, const struct track *track, int64_t id)
{
    self->text.size = 0;
    pf_append_format(&self->text, "%s:%lld", self->scan.table->cat, (long long)id);
    struct pf_thread thread = {
        .pid.number = track->pid, .tid.word = pf_buffer_slice(&self->text), .is_async = true};
    return intern(self, PF_COLUMN_THREAD, pf_encode_thread(&self->builder.entry, thread));
}

static void add_metadata(struct events *self, const struct track *track, const char *topic,
                         struct pf_slice name)
{
    struct pf_sql_fields fields = {0};
    pf_sql_set_text(&fields, PF_SQL_ARG_NAME, intern(self, PF_COLUMN_TEXT, name));
    if (track->device != NO_KEY && !self->import->options->raw)
        pf_sql_set_integer(&fields, PF_SQL_OWN_DEVICE, track->device);
    uint32_t label = intern_label(self, (struct pf_label){pf_slice_of(topic), pf_slice_of("")});
    size_t row = add_row(self, PF_META, intern_thread(self, track), label, &fields);
    /* It has no time, and a 0 among times since 1970 would widen the column. */
    pf_builder_set(&self->builder, PF_COLUMN_TS, row, self->origin);
}

enum { PROCESS, THREAD, DEVICE, KEYS };

PF_INLINE void read_keys(const struct events *self, int64_t *keys)
{
    for (unsigned i = 0; i < KEYS; i++)
        if (!pf_scanned_integer(&self->scan, PF_SQL_PROCESS + i, 0, &keys[i]))
            keys[i] = NO_KEY;
}

PF_INLINE uint64_t process_and_device(const int64_t *keys)
{
    return (uint64_t)keys[PROCESS] << 32 | (uint32_t)keys[DEVICE];
}

/* The key of the device that the row's context was first seen on. */
static int64_t device_of_context(struct events *self, const int64_t *keys)
{
    int64_t context;
    uint32_t device;
    if (!pf_scanned_integer(&self->scan, PF_SQL_CONTEXT, 0, &context))
        return keys[DEVICE];
    if (!pf_memo_get(&self->context_devices, (uint64_t)keys[PROCESS], (uint64_t)context, &device))
        device = pf_memo_set(&self->context_devices, (uint64_t)keys[PROCESS], (uint64_t)context,
                             (uint32_t)keys[DEVICE]);
    return (int32_t)device;
}

static uint32_t add_track(struct events *self, const int64_t *keys)
{
    uint32_t place = (uint32_t)self->tracks.count;
    struct track track = {pf_database_look_up(self->database, self->pid_of, keys, keys[PROCESS]),
                          keys[THREAD], NO_KEY, 0, 0};
    if (keys[DEVICE] == NO_KEY) {
        track.tid = pf_database_look_up(self->database, self->tid_of, keys, keys[THREAD]);
        if (!pf_memo_get(&self->host_processes, (uint64_t)keys[PROCESS], 0, &(uint32_t){0}))
            pf_memo_set(&self->host_processes, (uint64_t)keys[PROCESS], 0, place);
    } else {
        device_of_context(self, keys); /* to remember it */
        track.device = pf_database_look_up(self->database, self->device_of, keys, keys[DEVICE]);
    }
    if (track.device != NO_KEY && track.tid != NO_KEY) {
        self->name.size = 0;
        pf_append_format(&self->name, "stream %lld", (long long)track.tid);
        add_metadata(self, &track, "thread_name", pf_buffer_slice(&self->name));
    }
    PF_PUSH(self->tracks) = track;
    return pf_memo_set(&self->track_places, process_and_device(keys), (uint64_t)keys[THREAD],
                       place);
}

PF_INLINE const struct track *track_of_row(struct events *self)
{
    int64_t keys[KEYS];
    uint32_t place;
    read_keys(self, keys);
    if (self->scan.table->doubts_device)
        keys[DEVICE] = device_of_context(self, keys);
    if (!pf_memo_get(&self->track_places, process_and_device(keys), (uint64_t)keys[THREAD], &place))
        place = add_track(self, keys);
    struct track *track = &self->tracks.items[place];
    if (PF_UNLIKELY(track->batch != self->batch)) {
        track->id = intern_thread(self, track);
        track->batch = self->batch;
    }
    return track;
}

/* Empty if the row has none. */
static struct pf_slice name_by_id(struct events *self)
{
    sqlite3_stmt *query = self->scan.name_of;
    int64_t id;
    self->name.size = 0;
    if (query && pf_scanned_integer(&self->scan, PF_SQL_NAME_ID, 0, &id)) {
        sqlite3_bind_int64(query, 1, id);
        if (pf_database_step(self->database, query))
            pf_append_utf8(&self->name, pf_column_text(query, 0));
        sqlite3_reset(query);
    }
    return pf_buffer_slice(&self->name);
}

static uint32_t add_label(struct events *self, struct pf_label text)
{
    text.cat = as_utf8(&self->cat, text.cat);
    struct pf_meaning meaning = {0};
    if (!self->import->options->raw)
        meaning = pf_sql_meaning(text);
    PF_PUSH(self->labels) = (struct label){.id = intern_label(self, text),
                                           .class = intern_string(self, meaning.class),
                                           .collective = intern_string(self, meaning.collective),
                                           .queues = intern_string(self, meaning.queues),
                                           .region = meaning.region,
                                           .is_range = meaning.is_range};
    return (uint32_t)self->labels.count - 1;
}

/* Drops the blanks, so that shapes are spelled as in Kineto's traces. */
static uint32_t intern_shapes(struct events *self, struct pf_slice sizes)
{
    self->text.size = 0;
    for (struct pf_slice word; pf_slice_split(&sizes, ' ', &word);)
        pf_append_utf8(&self->text, word);
    return intern(self, PF_COLUMN_TEXT, pf_buffer_slice(&self->text));
}

PF_INLINE uint32_t number_spelled(struct events *self, struct pf_label text)
{
    return pf_dict_intern(&self->spelled_labels, pf_encode_label(&self->builder.entry, text));
}

static const struct label *label_of_row(struct events *self, struct pf_slice usual_cat,
                                        struct pf_sql_fields *fields)
{
    struct pf_label text = {pf_slice_of(""), usual_cat};
    bool has_cat = pf_scanned_text(&self->scan, PF_SQL_CAT, &text.cat);
    bool has_name = pf_scanned_text(&self->scan, PF_SQL_NAME, &text.name);
    int64_t id = NO_KEY;
    if (!has_name) {
        pf_scanned_integer(&self->scan, PF_SQL_NAME_ID, 0, &id);
    } else if (!self->import->options->raw) {
        struct pf_slice sizes = pf_split_torch_range(&text);
        if (sizes.size)
            pf_sql_set_text(fields, PF_SQL_SHAPES, intern_shapes(self, sizes));
    }
    uint32_t spelled = has_cat || has_name ? number_spelled(self, text) : 0, place;
    if (!pf_memo_get(&self->label_places, (uint64_t)id, spelled, &place)) {
        text.name = has_name ? as_utf8(&self->name, text.name) : name_by_id(self);
        place = pf_memo_set(&self->label_places, (uint64_t)id, spelled, add_label(self, text));
    }
    return &self->labels.items[place];
}

static void set_triple(struct events *self, struct pf_sql_fields *fields, enum pf_sql_part field)
{
    int64_t sizes[3];
    for (int i = 0; i < 3; i++)
        if (!pf_scanned_integer(&self->scan, field, i, &sizes[i]))
            return;
    uint64_t first = (uint64_t)sizes[0], rest = (uint64_t)sizes[1] << 32 | (uint32_t)sizes[2];
    uint32_t id;
    if (!pf_memo_get(&self->triples, first, rest, &id)) {
        self->text.size = 0;
        pf_append_format(&self->text, "[%lld,%lld,%lld]", (long long)sizes[0], (long long)sizes[1],
                         (long long)sizes[2]);
        id = pf_memo_set(&self->triples, first, rest,
                         intern(self, PF_COLUMN_TEXT, pf_buffer_slice(&self->text)));
    }
    pf_sql_set(fields, field, PF_JSON, id);
}

PF_INLINE void set_scanned_fields(struct events *self, struct pf_sql_fields *fields)
{
    for (uint64_t left = self->scan.parts >> PF_SQL_ARGS << PF_SQL_ARGS; left; left &= left - 1) {
        enum pf_sql_part field = (enum pf_sql_part)__builtin_ctzll(left);
        int64_t integer;
        if (field == PF_SQL_ARG_GRID || field == PF_SQL_ARG_BLOCK) {
            set_triple(self, fields, field);
        } else if (pf_scanned_integer(&self->scan, field, 0, &integer)) {
            pf_sql_set_integer(fields, field, integer);
            if (field == PF_SQL_BYTES || field == PF_SQL_CORRELATION)
                pf_sql_set_integer(
                    fields, field == PF_SQL_BYTES ? PF_SQL_ARG_BYTES : PF_SQL_ARG_CORRELATION,
                    integer);
        }
    }
}

/* What a cuda_sync range waits for. An event whose recording was not traced tells nothing. */
static void set_waiter(struct events *self, const struct label *label, const struct track *track,
                       struct pf_sql_fields *fields)
{
    struct pf_entries labels = pf_dict_entries(&self->builder.dicts[PF_COLUMN_LABEL]);
    struct pf_slice kind = pf_decode_label(pf_entry(&labels, label->id)).name;
    if (pf_slice_is(kind, "Stream Sync"))
        pf_sql_set_integer(fields, PF_SQL_AWAITED_STREAM, track->tid);
    if (pf_slice_is(kind, "Context Sync") || fields->present & PF_SQL_BIT(PF_SQL_AWAITED_STREAM))
        pf_sql_set_text(
            fields, PF_SQL_WAITER,
            intern_string(self, pf_slice_is(kind, "Stream Wait Event") ? "stream" : "host"));
}

PF_INLINE void describe_work(const struct label *label, const struct track *track,
                             struct pf_sql_fields *fields)
{
    if (track->device != NO_KEY)
        pf_sql_set_integer(fields, PF_SQL_OWN_DEVICE, track->device);
    pf_sql_set_text(fields, PF_SQL_CLASS, label->class);
    pf_sql_set_text(fields, PF_SQL_COLLECTIVE, label->collective);
    pf_sql_set_text(fields, PF_SQL_QUEUES, label->queues);
    if (label->region)
        pf_sql_set_integer(fields, PF_SQL_REGION, label->region);
}

static void add_event(struct events *self, struct pf_slice usual_cat)
{
    const struct pf_table_scan *scan = &self->scan;
    int64_t start = 0, end = 0, is_instant = 0, async_id;
    pf_scanned_integer(scan, PF_SQL_IS_INSTANT, 0, &is_instant);
    bool has_start = pf_scanned_integer(scan, PF_SQL_START, 0, &start);
    bool has_end = !is_instant && pf_scanned_integer(scan, PF_SQL_END, 0, &end);
    pf_int ts = (pf_int)self->origin + start, dur = has_end ? (pf_int)end - start : 0;
    if (!has_start || !pf_times_fit(ts, dur) || dur > PF_TEN_YEARS) {
        pf_import_skip(self->import, "a row of %.*s has an impossible time",
                       (int)strcspn(scan->table->name, "@"), scan->table->name);
        return;
    }
    struct pf_sql_fields fields;
    fields.present = 0;
    const struct track *track = track_of_row(self);
    const struct label *label = label_of_row(self, usual_cat, &fields);
    struct pf_record event = {.kind = is_instant        ? PF_INSTANT
                                      : label->is_range ? PF_RANGE
                                                        : PF_SPAN,
                              .ts = (int64_t)ts,
                              .dur = (int64_t)dur};
    event.is_open = event.kind == PF_SPAN && !has_end;
    set_scanned_fields(self, &fields);
    if (track->device != NO_KEY) {
        pf_sql_set_integer(&fields, PF_SQL_ARG_DEVICE, track->device);
        pf_sql_set_integer(&fields, PF_SQL_ARG_STREAM, track->tid);
    }
    if (event.kind == PF_SPAN)
        describe_work(label, track, &fields);
    else if (event.kind == PF_RANGE && track->device != NO_KEY)
        set_waiter(self, label, track, &fields);

    uint32_t thread = pf_scanned_integer(scan, PF_SQL_ASYNC_ID, 0, &async_id)
                          ? intern_async_thread(self, track, async_id)
                          : track->id;
    fields.present &= self->kept;
    size_t row =
        add_row(self, event.kind | (event.is_open ? PF_IS_OPEN : 0), thread, label->id, &fields);
    pf_builder_set(&self->builder, PF_COLUMN_TS, row, event.ts);
    pf_builder_set(&self->builder, PF_COLUMN_DUR, row, event.dur);
    pf_file_cover(&self->import->facts, &event);
}

/* Nsight Systems names every thread on the machine. Only those that had events are kept. */
static void add_name(struct events *self)
{
    int64_t keys[KEYS];
    uint32_t place;
    read_keys(self, keys);
    bool is_process = keys[THREAD] == NO_KEY;
    if (is_process ? !pf_memo_get(&self->host_processes, (uint64_t)keys[PROCESS], 0, &place)
                   : !pf_memo_get(&self->track_places, process_and_device(keys),
                                  (uint64_t)keys[THREAD], &place))
        return;
    struct track track = self->tracks.items[place];
    track.tid = is_process ? track.pid : track.tid;
    struct pf_slice name;
    name = pf_scanned_text(&self->scan, PF_SQL_NAME, &name) ? as_utf8(&self->name, name)
                                                            : name_by_id(self);
    if (name.size)
        add_metadata(self, &track, self->scan.table->metadata, name);
}

static void put_table(struct events *self, const struct pf_event_table *table,
                      const char *processes)
{
    uint64_t wanted = self->kept | (PF_SQL_BIT(PF_SQL_ARGS) - 1) | PF_SQL_BIT(PF_SQL_BYTES) |
                      PF_SQL_BIT(PF_SQL_CORRELATION);
    struct pf_slice cat = pf_slice_of(table->cat ? table->cat : "");
    pf_table_scan_open(&self->scan, self->database, table, wanted, processes);
    while (pf_database_step(self->database, self->scan.rows)) {
        if (table->metadata)
            add_name(self);
        else
            add_event(self, cat);
        if (pf_builder_is_full(&self->builder))
            flush(self);
    }
    flush(self);
    pf_table_scan_close(&self->scan);
}

void pf_put_sql_events(const struct pf_database *database, const struct pf_producer *producer,
                       const char *processes)
{
    struct events self = {.database = database,
                          .import = database->import,
                          .pid_of = pf_database_prepare(database, producer->pid_of),
                          .tid_of = pf_database_prepare(database, producer->tid_of),
                          .device_of = pf_database_prepare(database, producer->device_of),
                          .kept = pf_sql_kept_fields(database->import->options),
                          .batch = 1};
    sqlite3_stmt *origin = pf_database_prepare(database, producer->origin);
    self.origin = pf_database_look_up(database, origin, NULL, 0);
    self.origin = pf_span_fits(self.origin, 0) ? self.origin : 0;
    sqlite3_finalize(origin);

    for (const struct pf_event_table *table = producer->tables; table->name; table++)
        put_table(&self, table, processes);

    sqlite3_finalize(self.pid_of);
    sqlite3_finalize(self.tid_of);
    sqlite3_finalize(self.device_of);
    pf_builder_release(&self.builder);
    pf_dict_release(&self.spelled_labels);
    pf_rows_release(&self.rows);
    void *rest[] = {self.track_places.slots,
                    self.host_processes.slots,
                    self.context_devices.slots,
                    self.tracks.items,
                    self.label_places.slots,
                    self.triples.slots,
                    self.schemas.slots,
                    self.labels.items,
                    self.text.bytes,
                    self.name.bytes,
                    self.cat.bytes};
    for (size_t i = 0; i < PF_COUNT(rest); i++)
        free(rest[i]);
}
