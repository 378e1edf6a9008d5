/* All that tabcap needs beyond POSIX. A port to another system is one more file beside
 * platform_linux.c. Any thread. */
#pragma once

#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/mem.h"

/* The machine */

/* Of those that this process may use; at least 1. */
int platform_core_count(void);

bool platform_has_gpu(void);

/* Hints: each may do nothing */

void platform_name_thread(pthread_t thread, const char *name);

/* The calling thread gets only the processor time that nothing else wants. */
void platform_make_thread_idle(void);

void platform_prefer_huge_pages(void *memory, size_t size_bytes);

/* Gives back the disk space of a part of a file that will not be read again. */
void platform_punch_hole(int fd, int64_t offset, int64_t size_bytes);

/* Files and sockets */

/* Copies the rest of a regular file. On failure errno says why. */
bool platform_copy_file(int from_fd, int to_fd);

/* Writes a short path for a file in an open folder, however long the folder's own path is. */
void platform_short_path(char *path, size_t size, int folder_fd, const char *name);

/* A path under which an open file can be opened anew, also once it has no name. The caller frees
 * it. */
char *platform_path_of_fd(int fd);

/* Who is at the other end of a local socket. `*process` is 0 if it has no number here. */
bool platform_socket_peer(int fd, uid_t *user, pid_t *process);

/* For poll(): the other end of a socket has stopped sending. */
extern const short platform_poll_peer_closed;

/* Processes */

void platform_spawn_close_from(posix_spawn_file_actions_t *actions, int first_fd);
void platform_spawn_in_folder(posix_spawn_file_actions_t *actions, const char *folder);

/* Whether a process of the group is alive. kill(-group, 0) would also count the dead, which a
 * container's first process may never reap. */
bool platform_group_runs(pid_t group);

/* Whether `process` is a child of `parent`, with `argument` in its command line. */
bool platform_is_child_with_argument(pid_t process, pid_t parent, const char *argument);

/* Has the system send SIGCONT to `process` when the pipe's other end closes, as it does when we
 * die.
 */
bool platform_continue_on_hang_up(int pipe_fd, pid_t process);

/* If the main thread of `process` is at work, moves the calling thread to its core for good. */
bool platform_join_core_of(pid_t process);

struct thread_ids {
    long *items;
    size_t count;
    size_t capacity;
};

/* Appends the threads of another process that have this name. */
void platform_find_threads(pid_t process, const char *name, struct thread_ids *found);

/* How many reads a thread of another process has made, or -1. */
int64_t platform_thread_read_count(pid_t process, long thread);
