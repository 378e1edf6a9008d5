/* What a message is and whom it is for, read without parsing what it carries. */
#pragma once

#include "capture/cdp/cdp.h"

struct envelope {
    int id; /* of the command that this answers; 0 for an event */
    bool failed;
    char method[96];
    char session_id[CDP_ID_SIZE];
};

/* Returns false for a message that is neither a reply nor an event. */
bool envelope_read(char *message, size_t size, struct envelope *envelope);
