#include "capture/evidence/left_out.h"

#include <string.h>

#include "util/text.h"

static const char *const parts[] = {"trace", "video",  "network", "screenshot", "sheet",
                                    "dom",   "script", "steps",   "storage"};

/* A file's whole name, such as "trace.json.gz", does too. */
static bool names_part(const char *given, const char *part)
{
    return text_starts_with(given, part) && (!given[strlen(part)] || given[strlen(part)] == '.');
}

bool left_out_check(const struct run_options *run, struct error *err)
{
    for (size_t i = 0; i < run->evidence_without.count; i++) {
        const char *given = run->evidence_without.items[i];
        size_t k = 0;
        while (k < COUNT_OF(parts) && !names_part(given, parts[k]))
            k++;
        if (k == COUNT_OF(parts))
            return error_set(err, ERROR_USAGE,
                             "--evidence-without must be one of trace, video, network, screenshot, "
                             "sheet, dom, script, steps or storage, not \"%s\"",
                             given);
    }
    return true;
}

bool is_left_out(const struct run_options *run, const char *part)
{
    for (size_t i = 0; i < run->evidence_without.count; i++) {
        if (names_part(run->evidence_without.items[i], part))
            return true;
    }
    return false;
}
