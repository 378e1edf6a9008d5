/* Redacts a bundle that was saved earlier, by this release or another. Any thread. */
#pragma once

#include "capture/evidence/saved_file.h"

/* `input` is a folder or a zip file. */
bool saved_bundle_redact(struct saved_redaction *job, const char *input, struct error *err);
