/* What evidence.c and bundle.c share. */
#pragma once

#include "capture/evidence/dom_snapshot.h"
#include "capture/evidence/event_collector.h"
#include "capture/evidence/evidence.h"
#include "capture/evidence/staging.h"
#include "capture/evidence/step_recorder.h"

struct evidence {
    struct capture *capture;
    bool started;
    struct event_collector collector;
    struct dom_watcher *dom_watcher;
    struct step_recorder *step_recorder;
    struct injection *mask;
    struct staging staging;
    struct staged_file *har;

    bool redacts;
    struct secrets secrets;
    struct secret_memory *memory; /* the page's, which may close before the files are finished */
    struct secret_watcher *watcher;
    struct error learning_failure;
    struct bundle *bundle; /* NULL without --evidence */
};
