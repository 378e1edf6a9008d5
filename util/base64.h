/* Base64, by libwebsockets. */
#pragma once

#include "util/buffer.h"

void base64_encode(struct buffer *out, const void *bytes, size_t size);

/* Appends the bytes that `text` stands for. White space is skipped; padding is optional. */
void base64_decode(struct buffer *out, const char *text, size_t length);
