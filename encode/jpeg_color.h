/* From JPEG's colours (BT.601, full range) to those that players expect of a video even when they
 * ignore its tags (BT.709, video range). It stays in 4:2:0, where swscale would go through RGB. */
#pragma once

#include "encode/ffmpeg.h"

/* Converts a YUVJ420P picture into the top left of a YUV420P one that is at least as large. */
void jpeg_color_convert(AVFrame *video, const AVFrame *jpeg);
