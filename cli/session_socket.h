/* Where sessions listen: Unix sockets in a folder that only this user can enter, each named by
 * hashes of the working directory and the session's name. A socket that refuses is a dead one's. */
#pragma once

#include <sys/types.h>

#include "util/option.h"

struct session_folder {
    int fd;
    char *path;
    int links_fd; /* /tmp/tabcap-UID if that is another folder, or -1 */
    char *working_directory;
};

/* $XDG_RUNTIME_DIR/tabcap, or else /tmp/tabcap-UID. The latter has a link to each socket that lies
 * elsewhere, since the variable may differ from one command to the next. Close it also after a
 * failure. */
bool session_folder_open(struct session_folder *folder, struct error *err);
void session_folder_close(struct session_folder *folder);

/* The socket's name in the folder, for a session of this working directory. The caller frees it. */
char *session_socket_name(const struct session_folder *folder, const char *session);

/* Appends the names of the live sockets: those of this working directory, or of all. */
void session_sockets_list(const struct session_folder *folder, bool all, struct string_list *names);

/* These return a non-blocking descriptor, or -1. */
int session_socket_listen(const struct session_folder *folder, const char *session,
                          struct error *err);
int session_socket_accept(int listener);
int session_socket_connect(const struct session_folder *folder, const char *socket_name);

/* Gives up the name. The listener stays open. */
void session_socket_remove(const struct session_folder *folder, const char *session);

/* The process at the other end, or 0 if it is another user's. */
pid_t session_socket_peer(int fd);
