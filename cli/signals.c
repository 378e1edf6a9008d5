#include "cli/signals.h"

#include <signal.h>

#include "util/mem.h"

/* `timeout` and `npm run` pass on a signal that their process group has had already. */
#define ECHO_US (200 * MILLISECOND_US)

static struct cancel interrupted;
static _Atomic int64_t first_signal_us;

static void on_signal(int number)
{
    /* NOLINTBEGIN(bugprone-signal-handler): these only read the clock and set an atomic flag */
    int64_t now_us = clock_now_us();
    int64_t first_us = 0;
    cancel_request(&interrupted);
    /* NOLINTEND(bugprone-signal-handler) */
    if (!atomic_compare_exchange_strong(&first_signal_us, &first_us, now_us) &&
        now_us - first_us > ECHO_US) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void signals_interrupt(void)
{
    cancel_request(&interrupted);
}

const struct cancel *signals_install(void)
{
    /* No SA_RESTART: a read of standard input has to end. */
    struct sigaction action = {.sa_handler = on_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup a hang-up stays ignored. */
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return &interrupted;
}
