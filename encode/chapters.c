#include "encode/chapters.h"

#include <string.h>
#include <sys/param.h>

#include "util/text.h"
#include "util/wait.h"

#define MAX_CHAPTERS 10000
#define MAX_NAME_BYTES 255

static int64_t to_ticks(int64_t time_us)
{
    return time_us * CHAPTER_TICKS_PER_SECOND / SECOND_US;
}

static char *clean_name(const char *name)
{
    struct buffer clean = {0};
    for (size_t left = strlen(name); left > 0;) {
        uint32_t code_point;
        size_t size = text_decode(name, left, &code_point);
        size_t before = clean.size;
        if (size)
            buffer_append(&clean, name, size);
        else
            buffer_puts(&clean, REPLACEMENT_CHARACTER);
        if (clean.size > MAX_NAME_BYTES) {
            buffer_truncate(&clean, before);
            break;
        }
        name += MAX(size, 1);
        left -= MAX(size, 1);
    }
    return buffer_release(&clean);
}

void chapters_add(struct chapters *chapters, int64_t at_us, const char *name)
{
    if (chapters->list.count == MAX_CHAPTERS) {
        chapters->refused_count++;
        return;
    }
    struct chapter chapter = {to_ticks(MAX(at_us, 0) / MILLISECOND_US * MILLISECOND_US),
                              clean_name(name)};
    VECTOR_PUSH(&chapters->list, chapter);
    struct chapter *items = chapters->list.items;
    size_t i = chapters->list.count - 1;
    for (; i > 0 && items[i - 1].at > chapter.at; i--)
        items[i] = items[i - 1];
    items[i] = chapter;
}

/* Adds a chapter that lasts to the video's end, and ends the one before it. */
static void attach(AVFormatContext *output, int64_t start, int64_t end, const char *name)
{
    if (output->nb_chapters > 0)
        output->chapters[output->nb_chapters - 1]->end = start;
    AVChapter *chapter = ffmpeg_allocated(ff->av_mallocz(sizeof *chapter));
    chapter->id = output->nb_chapters + 1;
    chapter->time_base = (AVRational){1, CHAPTER_TICKS_PER_SECOND};
    chapter->start = start;
    chapter->end = end;
    ff->av_dict_set(&chapter->metadata, "title", name, 0);
    int count = (int)output->nb_chapters;
    ff->av_dynarray_add(&output->chapters, &count, chapter);
    output->nb_chapters = count;
}

void chapters_attach(const struct chapters *chapters, AVFormatContext *output, int64_t duration_us)
{
    int64_t end = to_ticks(duration_us);
    int64_t count = MIN((int64_t)chapters->list.count, end);
    int64_t earliest = 0;
    for (int64_t i = 0; i < count; i++) {
        /* Each chapter needs a tick of its own, inside the video. */
        const struct chapter *chapter = &chapters->list.items[i];
        int64_t start = MIN(MAX(chapter->at, earliest), end - (count - i));
        /* MP4 has no time outside a chapter: the first would be moved to the start. */
        if (i == 0 && start > 0)
            attach(output, 0, end, "Start");
        attach(output, start, end, chapter->name);
        earliest = start + 1;
    }
}

int64_t chapters_lost_count(const struct chapters *chapters, int64_t duration_us)
{
    return chapters->refused_count + MAX((int64_t)chapters->list.count - to_ticks(duration_us), 0);
}

void chapters_free(struct chapters *chapters)
{
    for (size_t i = 0; i < chapters->list.count; i++)
        free(chapters->list.items[i].name);
    free(chapters->list.items);
}
