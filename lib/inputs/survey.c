#include "inputs/survey.h"

#include "base/number.h"
#include "inputs/formats.h"

/* The path with a 0 for each number in it. */
static void append_family(struct pf_buffer *family, const char *path)
{
    for (; *path; path++) {
        if (!pf_is_digit(*path))
            pf_append_byte(family, *path);
        else if (!pf_is_digit(path[1]))
            pf_append_byte(family, '0');
    }
}

/* Every shard surveys the whole list, which would open each file once per task. So files whose
 * names differ only in digits form a family, and one of them stands for all. */
static void survey_families(struct pf_inputs *inputs, const struct pf_import_options *options)
{
    struct pf_pool *families = pf_pool_new();
    const struct pf_survey **models = pf_allocate(inputs->count, sizeof *models);
    struct pf_buffer family = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_listed_input *item = &inputs->items[i];
        if (item->is_pipe) { /* which can be read only once */
            item->survey.holds = PF_HOLDS_CALLS;
            continue;
        }
        family.size = 0;
        append_family(&family, item->input.path);
        const struct pf_text *name = pf_pool_text(families, pf_buffer_slice(&family));
        const struct pf_survey **model = &models[pf_pool_number(families, &name->atom)];
        if (*model && item->size) {
            item->survey = **model;
            item->survey.is_inherited = true;
            continue;
        }
        item->survey = pf_survey_file(item->input.path, options);
        /* A family of unknown files is left out unread. So one such file with the name of a trace
         * must not stand for the others. */
        bool is_odd = !item->survey.holds && pf_contents_by_name(item->input.path);
        if (item->size && !item->survey.is_unreadable && !item->survey.is_export && !is_odd)
            *model = &item->survey;
    }
    free(family.bytes);
    free(models);
    pf_pool_free(families);
}

/* If some traces state a rank and others do not, surveys each of them and returns true. Otherwise
 * no rank that is given by place can collide with a stated one. */
static bool learn_stated_ranks(struct pf_inputs *inputs, const struct pf_import_options *options)
{
    size_t traces = 0, stating = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        traces += inputs->items[i].survey.holds == PF_HOLDS_CALLS;
        stating += inputs->items[i].survey.states_rank;
    }
    bool is_mixed = stating && stating < traces;
    for (size_t i = 0; i < inputs->count && is_mixed; i++) {
        struct pf_listed_input *item = &inputs->items[i];
        if (item->survey.holds == PF_HOLDS_CALLS && item->survey.is_inherited) {
            item->survey = pf_survey_file(item->input.path, options);
            item->survey.holds = PF_HOLDS_CALLS;
        }
    }
    return is_mixed;
}

/* What one of the folders that were named holds, besides exports and unreadable files. */
struct folder {
    bool has_run;    /* traces or task dumps */
    bool has_events; /* of any kind */
    int64_t world_size, ranks_stated;
    bool *is_stated; /* by rank */
};

static void add_to_folder(struct folder *folder, const struct pf_survey *survey)
{
    if (survey->is_export || survey->is_unreadable)
        return;
    folder->has_run |= survey->holds == PF_HOLDS_CALLS || survey->holds == PF_HOLDS_TASKS;
    folder->has_events |= survey->holds && survey->holds != PF_HOLDS_ROWS;
}

static void add_to_world(struct folder *folder, const struct pf_survey *survey, size_t file_count)
{
    if (!survey->states_rank || survey->is_export || survey->world_size < 2 ||
        survey->world_size > (int64_t)file_count || survey->rank >= survey->world_size)
        return;
    if (!folder->world_size) {
        folder->world_size = survey->world_size;
        folder->is_stated = pf_allocate((size_t)folder->world_size, sizeof(bool));
    }
    if (survey->world_size == folder->world_size && !folder->is_stated[survey->rank]) {
        folder->is_stated[survey->rank] = true;
        folder->ranks_stated++;
    }
}

/* Whether the file only lies beside a run's traces. MindData's files are not such: they repeat
 * nothing of a trace. */
static bool is_by_product(const struct pf_survey *survey, const struct folder *folder)
{
    if (survey->is_export)
        return folder->has_events;
    return folder->has_run &&
           (survey->holds == PF_HOLDS_ROWS || survey->holds == PF_HOLDS_TALLIES ||
            (!survey->holds && !survey->is_unreadable));
}

static bool is_merged_copy(const struct pf_survey *survey, const struct folder *folder)
{
    return survey->holds == PF_HOLDS_CALLS && !survey->states_rank && !survey->is_unreadable &&
           folder->world_size && folder->ranks_stated == folder->world_size;
}

static void leave_out_by_products(struct pf_inputs *inputs, const struct folder *folders)
{
    bool any_is_known = false;
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_listed_input *item = &inputs->items[i];
        item->is_left_out = item->folder && is_by_product(&item->survey, &folders[item->folder]);
        any_is_known |= item->is_left_out && item->survey.holds;
    }
    pf_inputs_leave_out(inputs, any_is_known ? "beside the run's own (tables, logs, exports)"
                                             : "in no known format");
}

static void leave_out_merged_copies(struct pf_inputs *inputs, struct folder *folders)
{
    for (size_t i = 0; i < inputs->count; i++)
        add_to_world(&folders[inputs->items[i].folder], &inputs->items[i].survey, inputs->count);
    for (size_t i = 0; i < inputs->count; i++) {
        struct pf_listed_input *item = &inputs->items[i];
        item->is_left_out = item->folder && is_merged_copy(&item->survey, &folders[item->folder]);
    }
    pf_inputs_leave_out(inputs, "taken for a merged copy, as other traces state all the ranks");
}

void pf_survey_inputs(struct pf_inputs *inputs, const struct pf_import_options *options)
{
    struct folder *folders = pf_allocate(inputs->folders + 1, sizeof *folders);
    survey_families(inputs, options);
    for (size_t i = 0; i < inputs->count; i++)
        add_to_folder(&folders[inputs->items[i].folder], &inputs->items[i].survey);
    leave_out_by_products(inputs, folders);
    if (learn_stated_ranks(inputs, options))
        leave_out_merged_copies(inputs, folders);
    for (size_t i = 0; i <= inputs->folders; i++)
        free(folders[i].is_stated);
    free(folders);
}
