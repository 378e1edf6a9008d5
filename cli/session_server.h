/* Answers a session's clients, each on a thread of its own. */
#pragma once

#include "capture/run/session.h"

/* All of it outlives the server. */
struct session_server_config {
    struct session *session;
    const char *name;
    const char *working_directory;
    int listener;
    struct cancel *closing; /* requested by "close"; the owner requests it whatever the reason */
};

struct session_server;

struct session_server *session_server_start(const struct session_server_config *config);

/* Once the session is closed: gives `outcome` to those who asked for that, and ends. */
void session_server_end(struct session_server *server, const struct run_result *outcome);

/* Appends the JSON members that "tabcap list" shows. */
void session_server_describe(const struct session_server *server, cJSON **object);
