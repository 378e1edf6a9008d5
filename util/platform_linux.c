#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/files.h"
#include "util/platform.h"

#define THREAD_NAME_LENGTH 15
#define COPY_STEP_BYTES (1 << 30)
#define PROC_FILE_BYTES 65536

/* The machine */

int platform_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool platform_has_gpu(void)
{
    return files_is_folder("/dev/dri") || access("/dev/nvidia0", F_OK) == 0 ||
           access("/dev/dxg", F_OK) == 0;
}

/* Hints */

void platform_name_thread(pthread_t thread, const char *name)
{
    pthread_setname_np(thread, name);
}

void platform_make_thread_idle(void)
{
    pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0});
}

void platform_prefer_huge_pages(void *memory, size_t size_bytes)
{
    size_t lead = (uintptr_t)memory % getpagesize();
    madvise((char *)memory - lead, lead + size_bytes, MADV_HUGEPAGE);
}

void platform_punch_hole(int fd, int64_t offset, int64_t size_bytes)
{
    (void)fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size_bytes);
}

/* Files and sockets */

bool platform_copy_file(int from_fd, int to_fd)
{
    ssize_t size;
    do
        size = sendfile(to_fd, from_fd, NULL, COPY_STEP_BYTES);
    while (size > 0);
    return size == 0;
}

void platform_short_path(char *path, size_t size, int folder_fd, const char *name)
{
    snprintf(path, size, "/proc/self/fd/%d/%s", folder_fd, name);
}

char *platform_path_of_fd(int fd)
{
    return xasprintf("/proc/self/fd/%d", fd);
}

bool platform_socket_peer(int fd, uid_t *user, pid_t *process)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    *user = peer.uid;
    *process = peer.pid;
    return true;
}

const short platform_poll_peer_closed = POLLRDHUP;

/* Processes */

void platform_spawn_close_from(posix_spawn_file_actions_t *actions, int first_fd)
{
    posix_spawn_file_actions_addclosefrom_np(actions, first_fd);
}

void platform_spawn_in_folder(posix_spawn_file_actions_t *actions, const char *folder)
{
    posix_spawn_file_actions_addchdir_np(actions, folder);
}

/* Leaves `content` empty if the thread has gone. A process is its own first thread. */
static void read_thread_file(pid_t process, long thread, const char *name, struct buffer *content)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%ld/%s", (int)process, thread, name);
    buffer_truncate(content, 0);
    files_read(path, PROC_FILE_BYTES, content, NULL);
}

/* The number after `label` in such a file, or -1. */
static int64_t read_field(pid_t process, long thread, const char *name, const char *label)
{
    struct buffer content = {0};
    read_thread_file(process, thread, name, &content);
    const char *field = strstr(buffer_text(&content), label);
    int64_t value = field ? strtoll(field + strlen(label), NULL, 10) : -1;
    buffer_free(&content);
    return value;
}

static bool is_alive(pid_t process)
{
    struct buffer status = {0};
    read_thread_file(process, process, "status", &status);
    bool alive = status.size && !strstr(buffer_text(&status), "\nState:\tZ");
    buffer_free(&status);
    return alive;
}

bool platform_join_core_of(pid_t process)
{
    enum {
        STATE_FIELD = 3,
        CORE_FIELD = 39
    };
    struct buffer stat = {0};
    read_thread_file(process, process, "stat", &stat);
    /* The name before the state may have any character in it. */
    const char *field = strrchr(buffer_text(&stat), ')');
    field = field && strncmp(field, ") R ", 4) == 0 ? field + 1 : NULL;
    for (int number = STATE_FIELD; field && number < CORE_FIELD; number++)
        field = strchr(field + 1, ' ');
    cpu_set_t cores;
    CPU_ZERO(&cores);
    if (field)
        CPU_SET(strtoul(field, NULL, 10), &cores);
    buffer_free(&stat);
    return CPU_COUNT(&cores) && sched_setaffinity(0, sizeof cores, &cores) == 0;
}

bool platform_group_runs(pid_t group)
{
    DIR *all = opendir("/proc");
    bool runs = false;
    for (const struct dirent *entry; all && !runs && (entry = readdir(all));) {
        pid_t process = strtol(entry->d_name, NULL, 10);
        runs = process > 0 && getpgid(process) == group && is_alive(process);
    }
    if (all)
        closedir(all);
    return runs;
}

bool platform_is_child_with_argument(pid_t process, pid_t parent, const char *argument)
{
    struct buffer command = {0};
    read_thread_file(process, process, "cmdline", &command);
    bool has = memmem(buffer_text(&command), command.size, argument, strlen(argument));
    buffer_free(&command);
    return has && read_field(process, process, "status", "\nPPid:") == parent;
}

bool platform_continue_on_hang_up(int pipe_fd, pid_t process)
{
    return fcntl(pipe_fd, F_SETOWN, process) == 0 && fcntl(pipe_fd, F_SETSIG, SIGCONT) == 0 &&
           fcntl(pipe_fd, F_SETFL, O_ASYNC) == 0;
}

void platform_find_threads(pid_t process, const char *name, struct thread_ids *found)
{
    char path[32];
    char wanted[THREAD_NAME_LENGTH + sizeof "\n"];
    snprintf(path, sizeof path, "/proc/%d/task", (int)process);
    snprintf(wanted, sizeof wanted, "%.*s\n", THREAD_NAME_LENGTH, name);
    DIR *folder = opendir(path);
    struct buffer own = {0};
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        long thread = strtol(entry->d_name, NULL, 10);
        read_thread_file(process, thread, "comm", &own);
        if (strcmp(buffer_text(&own), wanted) == 0)
            VECTOR_PUSH(found, thread);
    }
    if (folder)
        closedir(folder);
    buffer_free(&own);
}

int64_t platform_thread_read_count(pid_t process, long thread)
{
    return read_field(process, thread, "io", "syscr:");
}
