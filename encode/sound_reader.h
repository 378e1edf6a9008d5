/* Decodes the sound of a fragmented MP4 while the file is still arriving, and never waits for it.
 * One thread at a time. */
#pragma once

#include "encode/sound_encoder.h"

struct sound_reader;

struct sound_reader *sound_reader_new(void);

void sound_reader_add(struct sound_reader *reader, const void *bytes, size_t size);

/* Gives the next stretch, whose samples stay the reader's until it is next asked. Returns false if
 * it has not arrived yet, or after a fault. */
bool sound_reader_next(struct sound_reader *reader, struct sound *sound);

/* Why no more sound will come; NULL while the stream is good. */
const char *sound_reader_fault(const struct sound_reader *reader);

/* Takes note that nothing more will be added: an unfinished fragment is then a fault. */
void sound_reader_end(struct sound_reader *reader);

void sound_reader_free(struct sound_reader *reader);
