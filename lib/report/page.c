#include "report/page.h"

#include "formats/text/readable.h"

/* Defines `name` as a string that holds a file of the source tree. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.global " #name "\n" #name ":\n.incbin \"" path "\"\n.byte 0\n" \
            ".popsection")

extern const char pf_page_style[], pf_page_script[];
EMBED(pf_page_style, "lib/report/page.css");
EMBED(pf_page_script, "lib/report/page.js");

void pf_html_page_add(struct pf_html_page *page, const char *id, const char *heading,
                      const char *lead, struct pf_buffer *content)
{
    if (!content->size)
        return;
    pf_append_format(&page->links, "<a href=\"#%s\">%s</a>\n", id, heading);
    pf_append_format(&page->body, "<section id=%s>\n<h2>%s</h2>\n<p>%s</p>\n", id, heading, lead);
    pf_append(&page->body, pf_buffer_slice(content));
    pf_append_string(&page->body, "</section>\n");
    content->size = 0;
}

void pf_html_page_finish(struct pf_html_page *page, const char *title, const char *summary,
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
    pf_append_format(out, "<header>\n<h1>%s</h1>\n<p>%s</p>\n</header>\n<nav>\n%s</nav>\n",
                     pf_buffer_string(&heading), summary, pf_buffer_string(&page->links));
    pf_append(out, pf_buffer_slice(&page->body));
    pf_append_format(out, "<script>\n%s</script>\n</html>\n", pf_page_script);
    free(heading.bytes);
    free(page->links.bytes);
    free(page->body.bytes);
}
