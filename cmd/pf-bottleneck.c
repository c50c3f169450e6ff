#include "cli/tool.h"
#include "minddata/bottleneck.h"
#include "minddata/page.h"
#include "minddata/summary.h"

static const char *summary_folder;
static struct pf_pipelines pipelines;

static void take(struct pf_run *run, const struct pf_record *record)
{
    (void)run;
    pf_pipelines_add(&pipelines, record);
}

static void show(struct pf_run *run)
{
    if (!pf_pipelines_finish(&pipelines))
        run->status = PF_DAMAGED;
    if (summary_folder)
        pf_prepare_minddata_summaries(summary_folder, &pipelines);
    for (size_t i = 0; i < pipelines.count; i++) {
        struct pf_pipeline *pipeline = &pipelines.items[i];
        pf_diagnose(pipeline);
        if (summary_folder)
            pf_write_minddata_summary(summary_folder, pipeline);
        if (pf_run_form_is(run, "table"))
            pf_write_pipeline_page(run->sink, pipeline);
        else
            pf_put_pipeline_rows(run->out, pipeline);
    }
    pf_pipelines_release(&pipelines);
}

/* The traces that share a folder with the profile play no part. */
static void begin(struct pf_run *run)
{
    run->relies_on = 0;
}

static const struct pf_option option_table[] = {
    {0, "summary", "DIR", pf_set_string, &summary_folder,
     "also write MindSpore's minddata_pipeline_summary_N.json and .csv into DIR"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "pf-bottleneck",
        .summary = "find the operator that holds back a MindData pipeline",
        .about =
            "Shows each device's operators with their workers, CPU use and output queues, names "
            "the bottleneck, and says what to change. Data flows from the last row to the "
            "first.\n\n"
            "If one of a device's three files is missing, the rest is shown and the status is 3.",
        .example = "pf-parse profile/ | pf-bottleneck --summary .",
        .options = option_table,
        .output = PF_SUMMARY,
        .begin = begin,
        .record = take,
        .end = show,
    };
    return pf_main(&tool, argc, argv);
}
