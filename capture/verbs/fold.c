#include "capture/verbs/fold.h"

#include <string.h>

#include "util/mem.h"
#include "util/text.h"

struct folded_entry {
    char *text;
    size_t times;
};

void fold_add(struct fold *fold, const char *entry, bool merges)
{
    for (size_t i = 0; merges && i < fold->count; i++) {
        struct folded_entry same = fold->items[i];
        if (!text_equals(same.text, entry))
            continue;
        same.times++;
        memmove(&fold->items[i], &fold->items[i + 1], (fold->count - i - 1) * sizeof same);
        fold->items[fold->count - 1] = same;
        return;
    }
    VECTOR_PUSH(fold, (struct folded_entry){.text = xstrdup(entry), .times = 1});
}

void fold_write(const struct fold *fold, size_t first, size_t limit, struct buffer *out)
{
    for (size_t i = first; i < fold->count && i - first < limit; i++) {
        const struct folded_entry *entry = &fold->items[i];
        size_t headline = strcspn(entry->text, "\n");
        buffer_append(out, entry->text, headline);
        if (entry->times > 1)
            buffer_printf(out, " (×%zu)", entry->times);
        buffer_printf(out, "%s\n", entry->text + headline);
    }
}

void fold_free(struct fold *fold)
{
    for (size_t i = 0; i < fold->count; i++)
        free(fold->items[i].text);
    free(fold->items);
    *fold = (struct fold){0};
}

static bool is_frame(const char *line)
{
    size_t margin = strspn(line, " ");
    return margin && text_starts_with(line + margin, "at ");
}

static bool is_in_library(const char *frame)
{
    return strstr(frame, "node_modules") || strstr(frame, "node:internal/");
}

static void end_run(struct buffer *out, size_t *run)
{
    if (*run)
        buffer_printf(out, "\n    … %zu frame%s in node_modules", *run, *run == 1 ? "" : "s");
    *run = 0;
}

void fold_library_frames(struct buffer *text)
{
    char *whole = buffer_release(text);
    char *rest = whole;
    size_t run = 0;
    bool in_stack = false;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (in_stack && is_frame(line) && is_in_library(line)) {
            run++;
            continue;
        }
        in_stack = is_frame(line);
        end_run(text, &run);
        buffer_printf(text, "%s%s", line == whole ? "" : "\n", line);
    }
    end_run(text, &run);
    free(whole);
}
