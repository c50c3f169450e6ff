#include "formats/swift/labels.h"

#include <libgen.h>
#include <unistd.h>

#include "base/digits.h"
#include "io/lines.h"

#define TYPES_FILE "task_labels_task_types.txt"
#define SUBTYPES_FILE "task_labels_task_subtypes.txt"

/* As the simulator numbered them. The plotter of that year lacks grav_ghost, and so misnames the
 * types from 18 on. */
static const char types_of_2017[] =
    "none sort self pair sub_self sub_pair init_grav ghost extra_ghost drift_part "
    "drift_gpart kick1 kick2 timestep send recv grav_top_level grav_long_range grav_ghost "
    "grav_mm grav_down cooling sourceterms";
static const char subtypes_of_2017[] =
    "none density gradient force grav external_grav tend xv rho gpart multipole spart";

bool pf_is_swift_label_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    struct pf_slice name = pf_slice_of(slash ? slash + 1 : path);
    return pf_slice_starts(name, TYPES_FILE) || pf_slice_starts(name, SUBTYPES_FILE);
}

static void take_words(const struct pf_text **names, const char *words, struct pf_pool *pool)
{
    for (struct pf_slice rest = pf_slice_of(words), word; pf_slice_split(&rest, ' ', &word);)
        *names++ = pf_pool_text(pool, word);
}

/* "3<TAB>pair" and any further columns, a comment, or nothing. */
static bool take_label(const struct pf_text **names, struct pf_slice line, struct pf_pool *pool)
{
    line = pf_without_blanks(line);
    if (!line.size || line.bytes[0] == '#')
        return true;
    const char *at = line.bytes;
    uint64_t number;
    if (!pf_take_decimal(&at, &number) || number >= PF_SWIFT_TYPE_LIMIT || !pf_is_blank(*at))
        return false;
    struct pf_slice name,
        columns = pf_without_blanks(pf_slice_from(line, (size_t)(at - line.bytes)));
    if (!pf_slice_split(&columns, '\t', &name))
        return false;
    names[number] = pf_pool_text(pool, name);
    return name.size > 0;
}

static void read_labels(const struct pf_text **names, const char *path, struct pf_pool *pool)
{
    struct pf_source *source = pf_source_open_protected(path);
    struct pf_lines lines = pf_lines_of(source);
    for (struct pf_slice line; pf_lines_next(&lines, &line);)
        if (!take_label(names, line, pool))
            pf_fail("%s: line %llu is not a number below %d and a name", path,
                    (unsigned long long)lines.number, PF_SWIFT_TYPE_LIMIT);
    if (pf_source_problem(source))
        pf_fail("%s: %s", path, pf_source_problem(source));
    pf_lines_release(&lines);
    pf_source_close(source);
}

/* False if the folder has no such file, plain or compressed along with the dumps. */
static bool load_file(const struct pf_text **names, const char *folder, const char *file,
                      struct pf_pool *pool)
{
    static const char *const endings[] = {"", ".gz", ".zst"};
    struct pf_buffer path = {0};
    bool exists = false;
    for (size_t i = 0; i < PF_COUNT(endings) && !exists; i++) {
        path.size = 0;
        pf_append_format(&path, "%s/%s%s", folder, file, endings[i]);
        exists = access(pf_buffer_string(&path), F_OK) == 0;
    }
    if (exists)
        read_labels(names, path.bytes, pool);
    free(path.bytes);
    return exists;
}

static bool load_folder(struct pf_swift_labels *labels, const char *folder, struct pf_pool *pool)
{
    bool has_types = load_file(labels->types, folder, TYPES_FILE, pool);
    bool has_subtypes = load_file(labels->subtypes, folder, SUBTYPES_FILE, pool);
    return has_types || has_subtypes;
}

void pf_load_swift_labels(struct pf_swift_labels *labels, const struct pf_import *import,
                          struct pf_pool *pool)
{
    const char *choice = import->options->labels;
    if (choice && strcmp(choice, "2017") == 0) {
        take_words(labels->types, types_of_2017, pool);
        take_words(labels->subtypes, subtypes_of_2017, pool);
        labels->were_found = true;
    } else if (choice) {
        labels->were_found = load_folder(labels, choice, pool);
        if (!labels->were_found)
            pf_misuse("--labels takes 2017 or a folder that holds " TYPES_FILE ", not '%s'",
                      choice);
    } else if (strcmp(import->input->path, "-") != 0) {
        char *path = pf_copy_string(pf_slice_of(import->input->path));
        labels->were_found = load_folder(labels, dirname(path), pool);
        free(path);
    }
}
