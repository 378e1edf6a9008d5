#include "cli/session_socket.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/files.h"
#include "util/platform.h"
#include "util/text.h"
#include "util/wait.h"

#define HASH_DIGITS 16
#define SUFFIX ".sock"
#define LOCK_PATIENCE_US (5 * SECOND_US)

static int open_private(const char *path, struct error *err)
{
    struct stat status;
    int fd = mkdir(path, 0700) == 0 || errno == EEXIST
                 ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                 : -1;
    if (fd < 0 || fstat(fd, &status) != 0)
        error_errno(err, ERROR_SYSTEM, errno, "cannot keep sessions in %s", path);
    else if (status.st_uid != geteuid() || (status.st_mode & 077))
        error_set(err, ERROR_SYSTEM,
                  "cannot keep sessions in %s: it must be yours alone (mode 700)", path);
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

bool session_folder_open(struct session_folder *folder, struct error *err)
{
    *folder =
        (struct session_folder){.fd = -1, .links_fd = -1, .working_directory = getcwd(NULL, 0)};
    if (!folder->working_directory)
        return error_errno(err, ERROR_USAGE, errno, "cannot find the working directory");
    /* After su, or in a container, the variable may name a folder that is not there for us. */
    const char *base = getenv("XDG_RUNTIME_DIR");
    char *fixed = xasprintf("/tmp/tabcap-%u", geteuid());
    bool has_base = base && *base == '/' && files_is_folder(base) && access(base, W_OK) == 0;
    folder->path = has_base ? xasprintf("%s/tabcap", base) : xstrdup(fixed);
    folder->fd = open_private(folder->path, err);
    if (has_base)
        folder->links_fd = open_private(fixed, NULL);
    free(fixed);
    return folder->fd >= 0;
}

void session_folder_close(struct session_folder *folder)
{
    if (folder->fd >= 0)
        close(folder->fd);
    if (folder->links_fd >= 0)
        close(folder->links_fd);
    free(folder->path);
    free(folder->working_directory);
}

/* FNV-1a. */
static unsigned long long hash(const char *text)
{
    uint64_t sum = 0xCBF29CE484222325;
    for (; *text; text++)
        sum = (sum ^ (unsigned char)*text) * 0x100000001B3;
    return sum;
}

char *session_socket_name(const struct session_folder *folder, const char *session)
{
    return xasprintf("%016llx-%016llx" SUFFIX, hash(folder->working_directory), hash(session));
}

/* By way of the descriptor, since the folder's own path may be too long for an address. */
static struct sockaddr_un address_of(int folder_fd, const char *socket_name)
{
    struct sockaddr_un address = {AF_UNIX};
    platform_short_path(address.sun_path, sizeof address.sun_path, folder_fd, socket_name);
    return address;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int close_keeping_errno(int fd)
{
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

pid_t session_socket_peer(int fd)
{
    uid_t user;
    pid_t process;
    if (!platform_socket_peer(fd, &user, &process) || user != geteuid())
        return 0;
    return process ? process : -1;
}

static int keep_if_ours(int fd)
{
    if (fd < 0 || session_socket_peer(fd))
        return fd;
    errno = EACCES;
    return close_keeping_errno(fd);
}

static int connect_in(int folder_fd, const char *socket_name)
{
    struct sockaddr_un address = address_of(folder_fd, socket_name);
    int fd = new_socket();
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        return close_keeping_errno(fd);
    return keep_if_ours(fd);
}

int session_socket_connect(const struct session_folder *folder, const char *socket_name)
{
    int fd = connect_in(folder->fd, socket_name);
    bool absent = fd < 0 && (errno == ECONNREFUSED || errno == ENOENT);
    return absent && folder->links_fd >= 0 ? connect_in(folder->links_fd, socket_name) : fd;
}

int session_socket_accept(int listener)
{
    return keep_if_ours(accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

static bool is_dead(int folder_fd, const char *socket_name)
{
    int fd = connect_in(folder_fd, socket_name);
    bool dead = fd < 0 && (errno == ECONNREFUSED || errno == ENOENT);
    close_keeping_errno(fd);
    return dead;
}

static bool is_listed(const struct string_list *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++) {
        if (text_equals(names->items[i], name))
            return true;
    }
    return false;
}

/* Finds none if `folder_fd` is -1. */
static void find_sockets(int folder_fd, const char *prefix, bool dead, struct string_list *names)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder_fd, ".", &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (text_starts_with(name, prefix) && text_ends_with(name, SUFFIX) &&
            !is_listed(names, name) && is_dead(folder_fd, name) == dead)
            VECTOR_PUSH(names, xstrdup(name));
        free(entries[i]);
    }
    free(entries);
}

void session_sockets_list(const struct session_folder *folder, bool all, struct string_list *names)
{
    char *prefix = session_socket_name(folder, "");
    prefix[all ? 0 : HASH_DIGITS] = '\0';
    find_sockets(folder->fd, prefix, false, names);
    find_sockets(folder->links_fd, prefix, false, names);
    free(prefix);
}

static void remove_dead(int folder_fd)
{
    struct string_list dead = {0};
    find_sockets(folder_fd, "", true, &dead);
    for (size_t i = 0; i < dead.count; i++)
        unlinkat(folder_fd, dead.items[i], 0);
    string_list_free(&dead);
}

/* Fails only if a session of that name is open under another $XDG_RUNTIME_DIR. */
static bool add_link(const struct session_folder *folder, const char *socket_name)
{
    char *path = xasprintf("%s/%s", folder->path, socket_name);
    bool taken = symlinkat(path, folder->links_fd, socket_name) != 0 && errno == EEXIST;
    free(path);
    return !taken;
}

static int replace_dead(const struct session_folder *folder, const char *socket_name)
{
    remove_dead(folder->fd);
    remove_dead(folder->links_fd);
    struct sockaddr_un address = address_of(folder->fd, socket_name);
    int fd = new_socket();
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(fd, SOMAXCONN) != 0)
        return close_keeping_errno(fd);
    if (add_link(folder, socket_name))
        return fd;
    unlinkat(folder->fd, socket_name, 0);
    errno = EADDRINUSE;
    return close_keeping_errno(fd);
}

int session_socket_listen(const struct session_folder *folder, const char *session,
                          struct error *err)
{
    /* Under the lock no socket is between bind and listen, where it would seem dead. */
    struct wait wait = wait_for(LOCK_PATIENCE_US);
    int lock_fd = folder->links_fd >= 0 ? folder->links_fd : folder->fd;
    while (flock(lock_fd, LOCK_EX | LOCK_NB) != 0) {
        if (!wait_sleep(wait, MILLISECOND_US, err)) {
            error_context(err, "waiting for another \"tabcap open\"");
            return -1;
        }
    }
    char *socket_name = session_socket_name(folder, session);
    int fd = replace_dead(folder, socket_name);
    if (fd < 0 && errno == EADDRINUSE)
        error_set(err, ERROR_BUSY,
                  "a session named \"%s\" is open here already; \"tabcap close\" ends it", session);
    else if (fd < 0)
        error_errno(err, ERROR_SYSTEM, errno, "cannot make the session's socket");
    flock(lock_fd, LOCK_UN);
    free(socket_name);
    return fd;
}

void session_socket_remove(const struct session_folder *folder, const char *session)
{
    char *socket_name = session_socket_name(folder, session);
    unlinkat(folder->links_fd, socket_name, 0);
    unlinkat(folder->fd, socket_name, 0);
    free(socket_name);
}
