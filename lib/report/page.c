#include "report/page.h"

#include "formats/text/readable.h"

/* Defines `name` as a string that holds files of the source tree. */
#define EMBED(name, files) \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n" files ".byte 0\n.popsection")
#define PART(path) ".incbin \"lib/report/" path "\"\n"

extern const char pf_page_style[], pf_page_script[];
EMBED(pf_page_style, PART("page.css"));
EMBED(pf_page_script, PART("script/common.js") PART("script/table.js") PART("script/flame.js")
                          PART("script/explorer.js") PART("script/timeline.js")
                              PART("script/matrix.js") PART("script/main.js"));

enum { FRAME_BYTES = 150000 }; /* all but the sections, and the findings, which come last */

static const struct {
    const char *id, *heading, *lead;
} sections[PF_SECTIONS] = {
    [PF_SECTION_FINDINGS] = {"findings", "Findings",
                             "Each leads to its evidence, and names the pipeline that gives it."},
    [PF_SECTION_TIMELINE] = {"timeline", "Timeline",
                             "What each thread did, and when. Callees hang below their callers, "
                             "and paler means partly idle."},
    [PF_SECTION_PROFILE] = {"profile", "Profile", "Time by name, over all ranks and threads."},
    [PF_SECTION_FLAME] =
        {"flame", "Flame graph",
         "Each call hangs below its caller, as wide as its time. Click one to zoom."},
    [PF_SECTION_OPERATORS] =
        {"operators", "GPU time by operator",
         "The work on the GPUs, under the innermost operator that launched it."},
    [PF_SECTION_OVERLAP] = {"overlap", "Overlap",
                            "How the wall time of each host and GPU divides among classes of work, "
                            "over all its threads or streams at once."},
    [PF_SECTION_WAITING] = {"waiting", "Waiting", "The ranks that the others wait for."},
    [PF_SECTION_IMBALANCE] = {"imbalance", "Imbalance",
                              "Each name's time less waiting, compared over ranks."},
    [PF_SECTION_IDLE] = {"idle", "Idle time",
                         "The time that each rank's threads spent in spans, and outside them. "
                         "Beside a GPU, the host's row is its busiest thread."},
    [PF_SECTION_MATRIX] = {"matrix", "Matrix", "Colours are logarithmic, and white is nothing."},
    [PF_SECTION_STEPS] = {"steps", "Steps",
                          "Each rank's tasks. The ranks of a step share a time range."},
    [PF_SECTION_FILES] = {"health", "Files", "Whether the run is whole. Problems come first."},
};

void pf_html_page_release(struct pf_html_page *page)
{
    for (size_t i = 0; i < PF_SECTIONS; i++)
        free(page->sections[i].bytes);
}

size_t pf_html_page_room(const struct pf_html_page *page)
{
    size_t room = PF_REPORT_LIMIT - FRAME_BYTES;
    for (size_t i = 0; i < PF_SECTIONS; i++)
        room -= PF_MIN(room, page->sections[i].size);
    return room;
}

void pf_append_section_link(struct pf_buffer *out, enum pf_section section)
{
    pf_append_format(out, "<a href=\"#%s\">%s</a>", sections[section].id,
                     sections[section].heading);
}

void pf_html_page_write(struct pf_html_page *page, const char *title, const char *summary,
                        struct pf_buffer *out)
{
    struct pf_buffer heading = {0};
    pf_append_markup(&heading, pf_slice_of(title));
    pf_append_format(out,
                     "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                     "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                     "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                     "<meta name=viewport content=\"width=device-width\">\n"
                     "<meta name=generator content=\"pf " PF_VERSION "\">\n"
                     "<title>%s</title>\n<style>\n%s</style>\n",
                     pf_buffer_string(&heading), pf_page_style);
    pf_append_format(out, "<header>\n<h1>%s</h1>\n<p>%s</p>\n</header>\n<nav>\n",
                     pf_buffer_string(&heading), summary);
    for (enum pf_section i = 0; i < PF_SECTIONS; i++)
        if (page->sections[i].size)
            pf_append_section_link(out, i);
    pf_append_string(out, "\n</nav>\n");
    for (size_t i = 0; i < PF_SECTIONS; i++)
        if (page->sections[i].size)
            pf_append_format(out, "<section id=%s>\n<h2>%s</h2>\n<p>%s</p>\n%s</section>\n",
                             sections[i].id, sections[i].heading, sections[i].lead,
                             pf_buffer_string(&page->sections[i]));
    pf_append_format(out, "<script>\n%s</script>\n</html>\n", pf_page_script);
    free(heading.bytes);
}
