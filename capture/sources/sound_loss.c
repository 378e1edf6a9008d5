#include "capture/sources/sound_loss.h"

#include <sys/param.h>

#define THREAD_NAME "AudioInputDevice"
#define MAX_SEARCHES 200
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

/* Returns a thread that receives sound and is not among the older ones, or 0. */
static long find_new_thread(const struct sound_counter *counter)
{
    struct thread_ids all = {0};
    platform_find_threads(counter->browser, THREAD_NAME, &all);
    long found = 0;
    for (size_t i = 0; !found && i < all.count; i++) {
        found = all.items[i];
        for (size_t j = 0; j < counter->older_threads.count; j++)
            found = counter->older_threads.items[j] == all.items[i] ? 0 : found;
    }
    free(all.items);
    return found;
}

void sound_counter_init(struct sound_counter *counter, pid_t browser)
{
    *counter = (struct sound_counter){.browser = browser};
    platform_find_threads(browser, THREAD_NAME, &counter->older_threads);
}

int64_t sound_counter_read_us(struct sound_counter *counter)
{
    if (!counter->thread && counter->search_count++ < MAX_SEARCHES)
        counter->thread = find_new_thread(counter);
    int64_t packets =
        counter->thread ? platform_thread_read_count(counter->browser, counter->thread) : -1;
    return packets < 0 ? -1 : packets * PACKET_US;
}

void sound_counter_free(struct sound_counter *counter)
{
    free(counter->older_threads.items);
}
