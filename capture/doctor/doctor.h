/* Finds out what works on this machine by doing it: it encodes a video of each format, runs pages
 * in the browser, records a tone and starts Node. */
#pragma once

#include "capture/options.h"
#include "util/progress.h"

enum doctor_status {
    DOCTOR_OK,
    DOCTOR_WARNING, /* a feature is missing, but pages run and MP4 files are written */
    DOCTOR_FAILED,
    DOCTOR_SKIPPED, /* it needs what another check found missing */
};

/* Valid during the call of the reader. */
struct doctor_finding {
    const char *name;
    enum doctor_status status;
    const char *detail;
    const char *remedy; /* NULL if there is nothing to do */
};

struct doctor_request {
    const struct page_options *page;     /* which browser to try; the doctor brings the page */
    const struct shared_options *shared; /* its timeout is for each check */
    const struct cancel *cancel;
    void (*read)(void *context, const struct doctor_finding *finding);
    void *read_context;
};

/* Hands over each finding as it is made. Fails only if the checks could not be finished. */
bool doctor_examine(const struct doctor_request *request, struct error *err);
