/* --evidence: the files of one run, in a folder or a zip file. These are steps of evidence.c. */
#pragma once

#include "capture/evidence/evidence_state.h"

/* Checks the destination, and stages all of a bundle's files. */
bool bundle_open(struct evidence *evidence, struct error *err);

/* Notes what only the open page knows. */
void bundle_start(struct evidence *evidence);

/* Takes the DOM. */
void bundle_stop(struct evidence *evidence);

/* Keeps a remark on the capture's quality for the manifest. */
void bundle_add_note(struct evidence *evidence, const char *text);

/* Writes the files that no source does. `artifacts` is the sources' description of theirs;
 * `outcome` is the run's error. */
bool bundle_write(struct evidence *evidence, const cJSON *artifacts, const struct error *outcome,
                  struct error *err);

/* Masks all the files, unless `redactor` is NULL, and puts them in their place. */
bool bundle_finish(struct evidence *evidence, const struct redactor *redactor, struct error *err);

/* Accepts NULL. */
void bundle_free(struct bundle *bundle);
