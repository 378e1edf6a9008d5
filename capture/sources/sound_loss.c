#include "capture/sources/sound_loss.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "util/files.h"
#include "util/text.h"

#define THREAD_NAME "AudioInputDevic\n"
#define READ_COUNT "syscr: "
#define MAX_SEARCHES 200
#define PROC_FILE_BYTES 4096
#define PACKET_US (10 * MILLISECOND_US)
#define TOLERANCE_US (25 * MILLISECOND_US)
/* After this much more sound, a stall is over; and after this long, a backlog has been read. */
#define RESUMED_US (50 * MILLISECOND_US)
#define CAUGHT_UP_US (250 * MILLISECOND_US)

bool sound_loss_update(struct sound_loss *loss, int64_t elapsed_us, int64_t received_us)
{
    int64_t lag_us = elapsed_us - received_us;
    bool is_lost = false;
    if (lag_us - loss->delay.total_us > TOLERANCE_US) {
        if (received_us - loss->in_step_us < RESUMED_US)
            return false;
        loss->least_lag_us = loss->flowing_us ? MIN(loss->least_lag_us, lag_us) : lag_us;
        loss->flowing_us = loss->flowing_us ?: elapsed_us;
        if (elapsed_us - loss->flowing_us < CAUGHT_UP_US)
            return false;
        loss->delay = (struct sound_delay){loss->in_step_us, loss->least_lag_us};
        is_lost = true;
    }
    loss->in_step_us = received_us;
    loss->flowing_us = 0;
    return is_lost;
}

static bool read_thread_file(pid_t process, long thread, const char *name, struct buffer *content)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%ld/%s", (int)process, thread, name);
    buffer_truncate(content, 0);
    return files_read(path, PROC_FILE_BYTES, content, NULL);
}

/* Returns a thread that receives sound and is not among the older ones, or 0. */
static long find_new_thread(const struct sound_counter *counter)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", (int)counter->browser);
    DIR *folder = counter->browser ? opendir(path) : NULL;
    struct buffer name = {0};
    long found = 0;
    for (const struct dirent *entry; folder && !found && (entry = readdir(folder));) {
        long thread = strtol(entry->d_name, NULL, 10);
        bool is_new = thread > 0;
        for (size_t i = 0; i < counter->older_threads.count; i++)
            is_new &= counter->older_threads.items[i] != thread;
        if (is_new && read_thread_file(counter->browser, thread, "comm", &name) &&
            text_equals(buffer_text(&name), THREAD_NAME))
            found = thread;
    }
    if (folder)
        closedir(folder);
    buffer_free(&name);
    return found;
}

void sound_counter_init(struct sound_counter *counter, pid_t browser)
{
    *counter = (struct sound_counter){.browser = browser};
    for (long thread; (thread = find_new_thread(counter));)
        VECTOR_PUSH(&counter->older_threads, thread);
}

int64_t sound_counter_read_us(struct sound_counter *counter)
{
    if (!counter->thread && counter->search_count++ < MAX_SEARCHES)
        counter->thread = find_new_thread(counter);
    struct buffer counts = {0};
    const char *reads = NULL;
    if (counter->thread && read_thread_file(counter->browser, counter->thread, "io", &counts))
        reads = strstr(buffer_text(&counts), READ_COUNT);
    int64_t received_us = reads ? strtoll(reads + strlen(READ_COUNT), NULL, 10) * PACKET_US : -1;
    buffer_free(&counts);
    return received_us;
}

void sound_counter_free(struct sound_counter *counter)
{
    free(counter->older_threads.items);
}
