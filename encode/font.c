#include "encode/font.h"

#include <libavutil/avstring.h>
#include <string.h>
#include <sys/param.h>

#include "util/mem.h"
#include "util/text.h"

#define GRID_HEIGHT 8.0F
#define SPACING 2.4F
#define PEN_WIDTH 1.25F
#define CURVE_STEPS 4
#define MAX_SEGMENTS 64

/* A glyph is strokes with spaces between them, and a stroke is a row of points. A point is two
 * digits: x from the left, and y from the top, with the baseline at 8. A point after ~ is not
 * touched, but bends the line between its neighbours. */
static const char *const GLYPHS[128] = {
    [' '] = "",
    ['!'] = "0005 0808",
    ['"'] = "0002 2022",
    ['#'] = "2018 5048 0363 0666",
    ['$'] = "51~4030~0002~0434~6466~6838~1807 3039",
    ['%'] = "7018 10~0001~0313~2321~2010 75~6567~6878~8887~8575",
    ['&'] = "6813~0030~5123~0406~0828~5864",
    ['\''] = "0002",
    ['('] = "20~0204~0729",
    [')'] = "00~2224~2709",
    ['*'] = "2125 0244 0442",
    ['+'] = "0464 3137",
    [','] = "1709",
    ['-'] = "0444",
    ['.'] = "0808",
    ['/'] = "4008",
    ['0'] = "30~0004~0838~6864~6030",
    ['1'] = "023038",
    ['2'] = "02~0030~6062~64450868",
    ['3'] = "01~1030~6062~6434~6466~6838~1807",
    ['4'] = "58500676",
    ['5'] = "601004~2333~6365~6838~1807",
    ['6'] = "50~0005~0838~6865~6333~0305",
    ['7'] = "006028",
    ['8'] = "34~0402~0030~6062~6434~0406~0838~6866~6434",
    ['9'] = "18~6863~6030~0003~0535~6563",
    [':'] = "0303 0808",
    [';'] = "1313 1709",
    ['<'] = "510457",
    ['='] = "0353 0656",
    ['>'] = "015407",
    ['?'] = "01~1030~5052~5343~2425 2828",
    ['@'] = "52~2224~2646~5652~5676~8684~8040~0004~0959",
    ['A'] = "083068 1656",
    ['B'] = "34040030~5052~5434~6466~68380804",
    ['C'] = "61~5040~0004~0848~5867",
    ['D'] = "000828~6864~602000",
    ['E'] = "50000858 0444",
    ['F'] = "500008 0444",
    ['G'] = "61~5040~0004~0848~68666444",
    ['H'] = "0008 6068 0464",
    ['I'] = "0020 1018 0828",
    ['J'] = "4046~4828~0806",
    ['K'] = "0008 5005 2358",
    ['L'] = "000858",
    ['M'] = "0800468088",
    ['N'] = "08006860",
    ['O'] = "30~0004~083848~7874~704030",
    ['P'] = "080030~6062~653505",
    ['Q'] = "30~0004~083848~7874~704030 4679",
    ['R'] = "080030~6062~643404 3468",
    ['S'] = "61~5030~0002~0434~6466~6838~1807",
    ['T'] = "0060 3038",
    ['U'] = "0005~0838~686560",
    ['V'] = "003860",
    ['W'] = "0028416880",
    ['X'] = "0068 6008",
    ['Y'] = "003460 3438",
    ['Z'] = "00600868",
    ['['] = "20000929",
    ['\\'] = "0048",
    [']'] = "00202909",
    ['^'] = "032043",
    ['_'] = "0969",
    ['`'] = "0012",
    ['{'] = "30~1012~1404~1417~1939",
    ['|'] = "0009",
    ['}'] = "00~2022~2434~2427~2909",
    ['~'] = "05~1234~5663",
};

#define LEFT_ARROW 0x2190

/* Left, up, right and down, as in Unicode. */
static const char *const ARROWS[] = {"8404 310437", "3830 033063", "0484 518457", "3038 053865"};

static const char UNKNOWN[] = "0050580800";

struct glyph {
    struct segment segments[MAX_SEGMENTS];
    int count;
    float width; /* on the grid */
};

/* Moves past one character, and returns its strokes. */
static const char *next_strokes(const char **text)
{
    uint32_t code = 0;
    size_t size = text_decode(*text, strnlen(*text, 4), &code);
    *text += MAX(size, 1);
    if (size && code - LEFT_ARROW < COUNT_OF(ARROWS))
        return ARROWS[code - LEFT_ARROW];
    const char *strokes = size == 1 ? GLYPHS[av_toupper((int)code)] : NULL;
    return strokes ? strokes : UNKNOWN;
}

static struct frame_point read_point(const char **strokes)
{
    struct frame_point point = {(*strokes)[0] - '0', (*strokes)[1] - '0'};
    *strokes += 2;
    return point;
}

static struct frame_point between(struct frame_point from, struct frame_point to, float share)
{
    return (struct frame_point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

static void add_curve(struct glyph *glyph, struct frame_point from, struct frame_point bend,
                      struct frame_point to, int steps)
{
    struct frame_point pen = from;
    for (int i = 1; i <= steps && glyph->count < MAX_SEGMENTS; i++) {
        float share = (float)i / steps;
        struct frame_point next =
            between(between(from, bend, share), between(bend, to, share), share);
        glyph->segments[glyph->count++] = (struct segment){pen, next};
        glyph->width = MAX(glyph->width, MAX(pen.x, next.x));
        pen = next;
    }
}

static void trace(struct glyph *glyph, const char *strokes)
{
    glyph->count = 0;
    glyph->width = *strokes ? 0 : SPACING;
    while (*strokes) {
        struct frame_point pen = read_point(&strokes);
        while (*strokes && *strokes != ' ') {
            bool bent = *strokes == '~';
            strokes += bent;
            struct frame_point bend = bent ? read_point(&strokes) : pen;
            struct frame_point to = read_point(&strokes);
            add_curve(glyph, pen, bend, to, bent ? CURVE_STEPS : 1);
            pen = to;
        }
        strokes += *strokes == ' ';
    }
}

float font_width(const char *text, float height)
{
    float width = -SPACING;
    while (*text) {
        struct glyph glyph;
        trace(&glyph, next_strokes(&text));
        width += glyph.width + SPACING;
    }
    return MAX(width, 0) * height / GRID_HEIGHT;
}

static struct frame_point place(struct frame_point on_grid, struct frame_point corner, float scale)
{
    return (struct frame_point){corner.x + on_grid.x * scale, corner.y + on_grid.y * scale};
}

void font_paint(AVFrame *frame, const char *text, struct frame_point corner, float height,
                struct color color)
{
    float scale = height / GRID_HEIGHT;
    while (*text) {
        struct glyph glyph;
        trace(&glyph, next_strokes(&text));
        for (struct segment *line = glyph.segments; line < glyph.segments + glyph.count; line++)
            *line =
                (struct segment){place(line->from, corner, scale), place(line->to, corner, scale)};
        if (glyph.count > 0)
            paint_lines(frame, glyph.segments, glyph.count, PEN_WIDTH * scale, color);
        corner.x += (glyph.width + SPACING) * scale;
    }
}
