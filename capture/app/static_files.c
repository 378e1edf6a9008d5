#include "capture/app/static_files.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "util/files.h"
#include "util/mem.h"
#include "util/text.h"

#define UTF8 "; charset=utf-8"

/* clang-format off */
static const struct {
    const char *extension;
    const char *type;
} types[] = {
    /* A page names its own character set, and a header would overrule it. */
    {".html", "text/html"}, {".htm", "text/html"}, {".xhtml", "application/xhtml+xml"},
    {".js", "text/javascript" UTF8}, {".mjs", "text/javascript" UTF8},
    {".cjs", "text/javascript" UTF8}, {".css", "text/css" UTF8}, {".wasm", "application/wasm"},
    {".json", "application/json"}, {".map", "application/json"},
    {".webmanifest", "application/manifest+json"}, {".xml", "application/xml"},
    {".txt", "text/plain" UTF8}, {".md", "text/markdown" UTF8}, {".csv", "text/csv" UTF8},
    {".vtt", "text/vtt" UTF8}, {".pdf", "application/pdf"}, {".zip", "application/zip"},
    {".png", "image/png"}, {".jpg", "image/jpeg"}, {".jpeg", "image/jpeg"}, {".gif", "image/gif"},
    {".webp", "image/webp"}, {".avif", "image/avif"}, {".svg", "image/svg+xml"},
    {".ico", "image/x-icon"}, {".bmp", "image/bmp"}, {".ktx2", "image/ktx2"},
    {".mp4", "video/mp4"}, {".webm", "video/webm"}, {".mov", "video/quicktime"},
    {".ogv", "video/ogg"}, {".mp3", "audio/mpeg"}, {".wav", "audio/wav"}, {".ogg", "audio/ogg"},
    {".opus", "audio/ogg"}, {".m4a", "audio/mp4"}, {".aac", "audio/aac"}, {".flac", "audio/flac"},
    {".woff", "font/woff"}, {".woff2", "font/woff2"}, {".ttf", "font/ttf"}, {".otf", "font/otf"},
    {".glb", "model/gltf-binary"}, {".gltf", "model/gltf+json"},
};
/* clang-format on */

const char *static_files_type(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_has_extension(path, types[i].extension))
            return types[i].type;
    }
    return "application/octet-stream";
}

static char *find_inside(const char *root, const char *path, const char *suffix)
{
    char *wanted = xasprintf("%s/%s%s", root, path, suffix);
    char *real = realpath(wanted, NULL);
    free(wanted);
    size_t length = text_equals(root, "/") ? 0 : strlen(root);
    if (real && strncmp(real, root, length) == 0 && real[length] == '/' && files_is_regular(real))
        return real;
    free(real);
    return NULL;
}

char *static_files_find(const char *root, const char *path, bool navigation)
{
    const char *visible = text_starts_with(path, "/.well-known/") ? path + 2 : path;
    if (*path != '/' || strstr(visible, "/."))
        return NULL;
    char *file = find_inside(root, path, "");
    if (!file)
        file = find_inside(root, path, "/index.html");
    if (file || !navigation || strchr(strrchr(path, '/'), '.'))
        return file;
    file = find_inside(root, path, ".html");
    return file ? file : find_inside(root, "index.html", "");
}

/* Reads digits, if there are any, and otherwise gives -1. */
static int64_t read_position(const char **text)
{
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end;
    int64_t position = strtoll(*text, &end, 10);
    *text = end;
    return position;
}

int static_files_range(const char *header, int64_t size, struct byte_range *range)
{
    /* A server may ignore a range that it does not understand, such as a list of several. */
    *range = (struct byte_range){0, size};
    if (!text_starts_with(header, "bytes="))
        return 200;
    const char *text = header + strlen("bytes=");
    int64_t first = read_position(&text);
    if (*text++ != '-')
        return 200;
    int64_t last = read_position(&text);
    if (*text || (first < 0 && last < 0) || (last >= 0 && last < first))
        return 200;
    range->start = first < 0 ? MAX(size - last, 0) : MIN(first, size);
    if (first >= 0 && last >= 0 && last < size)
        range->end = last + 1;
    return range->start < range->end ? 206 : 416;
}
