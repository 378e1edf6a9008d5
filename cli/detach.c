#include "cli/detach.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define READY_FD 3

static int await_child(pid_t child, int ready_fd, const struct cancel *interrupt)
{
    if (!wait_fd((struct wait){INT64_MAX, interrupt}, ready_fd, POLLIN, NULL))
        kill(child, SIGTERM);
    else if (read(ready_fd, &(char){0}, 1) == 1)
        return 0;
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : error_exit_status(ERROR_SYSTEM);
}

bool detach_begin(const struct cancel *interrupt, int *ready_fd, struct error *err)
{
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        return error_errno(err, ERROR_SYSTEM, errno, "cannot detach");
    if (child > 0) {
        close(ends[1]);
        _exit(await_child(child, ends[0], interrupt));
    }
    setsid();
    /* Whoever started us may be waiting for any descriptor that we inherited to close. */
    *ready_fd = dup3(ends[1], READY_FD, O_CLOEXEC);
    closefrom(READY_FD + 1);
    return true;
}

void detach_ready(int ready_fd)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    close(nothing);
    /* A parent that was killed needs no word. */
    (void)!write(ready_fd, "", 1);
    close(ready_fd);
}
