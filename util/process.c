#include "util/process.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/mem.h"
#include "util/platform.h"

#define LOG_TAIL_BYTES 1500
#define POLL_US (2 * MILLISECOND_US)

static bool overridden(const char *variable, const char *const *overrides)
{
    for (; overrides && *overrides; overrides++) {
        if (strncmp(variable, *overrides, strcspn(*overrides, "=") + 1) == 0)
            return true;
    }
    return false;
}

static char **merge_environment(const char *const *overrides)
{
    VECTOR(const char *) merged = {0};
    for (char **variable = environ; *variable; variable++) {
        if (!overridden(*variable, overrides))
            VECTOR_PUSH(&merged, *variable);
    }
    for (; overrides && *overrides; overrides++)
        VECTOR_PUSH(&merged, *overrides);
    VECTOR_PUSH(&merged, NULL);
    return (char **)merged.items;
}

static void plan_descriptors(posix_spawn_file_actions_t *actions,
                             const struct process_config *config)
{
    posix_spawn_file_actions_init(actions);
    posix_spawn_file_actions_adddup2(actions, config->channel_fd, 3);
    posix_spawn_file_actions_adddup2(actions, 3, 4);
    platform_spawn_close_from(actions, 5);
    posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, config->log_path,
                                     O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
    if (config->folder)
        platform_spawn_in_folder(actions, config->folder);
}

static void plan_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    posix_spawnattr_init(attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    /* A group but no session: priorities only count within one session's scheduling group, and the
     * encoder has to yield to the browser. */
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                             POSIX_SPAWN_SETSIGDEF);
}

bool process_start(struct process *child, const struct process_config *config, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    plan_descriptors(&actions, config);
    plan_signals(&attributes);
    char **environment = merge_environment(config->environment);
    int failure = posix_spawn(&child->pid, config->argv[0], &actions, &attributes,
                              (char *const *)config->argv, environment);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!failure)
        return true;
    child->pid = 0;
    return error_errno(err, ERROR_BROWSER, failure, "cannot start %s", config->argv[0]);
}

/* Leaves the child unreaped, so that its number, which is also its group's, is not reused. */
static bool has_exited(const struct process *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

void process_end(struct process *child, struct wait grace)
{
    if (child->pid <= 0)
        return;
    while (!has_exited(child) && wait_sleep(grace, POLL_US, NULL))
        continue;
    kill(-child->pid, SIGKILL);
    struct wait gone = wait_for(5 * SECOND_US);
    while ((!has_exited(child) || platform_group_runs(child->pid)) &&
           wait_sleep(gone, POLL_US, NULL))
        continue;
    waitpid(child->pid, NULL, WNOHANG);
    child->pid = 0;
}

void process_append_log(struct buffer *out, const char *log_path)
{
    int fd = open(log_path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    char tail[LOG_TAIL_BYTES + 1];
    off_t start = MAX(lseek(fd, 0, SEEK_END) - LOG_TAIL_BYTES, 0);
    ssize_t size = pread(fd, tail, LOG_TAIL_BYTES, start);
    close(fd);
    tail[MAX(size, 0)] = '\0';
    char *rest = start > 0 ? tail + strcspn(tail, "\n") : tail;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (*line)
            buffer_printf(out, "\n  %s", line);
    }
}
