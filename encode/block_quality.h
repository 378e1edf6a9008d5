/* Tells the encoder which blocks of a frame to code finely, as FFmpeg's regions of interest. */
#pragma once

#include "encode/lookahead.h"

/* `finer` is how far below the quantiser of motion that of a block at rest lies, as a share of the
 * codec's range. In a key frame every block is coded afresh. */
void block_quality_attach(const struct lookahead_frame *frame, double finer, bool is_key);
