#include "capture/redact/redact_file.h"

#include "capture/redact/json_roles.h"
#include "util/base64.h"
#include "util/files.h"
#include "util/infile.h"
#include "util/json_reader.h"
#include "util/json_write.h"

#define PIECE_BYTES ((size_t)256 << 10)
#define RECORD_LIMIT_BYTES ((size_t)1 << 30)
#define SKIMMED_STRING_BYTES ((size_t)4 << 20)
/* No shorter key can hold a secret that is masked in keys. */
#define SHORTEST_SECRET_KEY 8

/* One reading of a file, which either learns or masks. */
struct pass {
    struct secrets *learned;
    struct file_masking masking;
    struct outfile *out;
    bool leaks;
    size_t longest_string_bytes; /* as in struct json_records */

    struct buffer text;   /* the string at hand, unescaped */
    struct buffer bytes;  /* the same, out of base64 */
    struct buffer masked; /* either of them, masked */
    struct buffer output;
    const char *copied;               /* how much of the record is in the output */
    const struct json_record *record; /* NULL outside of JSON */
    uint32_t item;
};

static struct span span_of_buffer(const struct buffer *buffer)
{
    return (struct span){buffer_text(buffer), buffer_text(buffer) + buffer->size};
}

static bool is_text(struct span bytes)
{
    uint32_t code_point = 1;
    for (size_t length = 1; bytes.start < bytes.end; bytes.start += length) {
        length = text_decode(bytes.start, span_size(bytes), &code_point);
        if (length == 0 || (code_point < ' ' && !is_one_of((char)code_point, "\t\r\n")))
            return false;
    }
    return true;
}

static void note_random(void *context, struct span name)
{
    struct pass *pass = context;
    struct buffer where = {0};
    if (pass->record)
        json_item_path(pass->record, pass->item, &where);
    tally_add_left(pass->masking.tally, name, buffer_text(&where));
    buffer_free(&where);
}

/* Returns true, with the result in `masked`, if the text is to be replaced. */
static bool take_text(struct pass *pass, struct span text, struct masking masking)
{
    bool is_searched = !masking.only_known;
    if (pass->learned) {
        if (is_searched)
            learn_secrets(pass->learned, text, masking.place);
        return false;
    }
    const struct redactor *redactor = pass->masking.redactor;
    masking.tally = pass->masking.tally;
    if (is_searched && masking.place.origin == ORIGIN_CODE)
        masking.scope = MATCH_IN_CODE;
    bool changed = redactor_mask(redactor, text, masking, &pass->masked);
    if (changed) {
        text = span_of_buffer(&pass->masked);
        pass->leaks |= redactor_finds_known(redactor, text);
    }
    if (is_searched && !masking.keeps_size)
        find_random_text(text, masking.place, note_random, pass);
    return changed;
}

static bool take_base64(struct pass *pass, struct span digits, struct place place)
{
    buffer_truncate(&pass->bytes, 0);
    base64_decode(&pass->bytes, digits.start, span_size(digits));
    struct span bytes = span_of_buffer(&pass->bytes);
    /* Some tools call a body base64 that is not. */
    if (strcspn(digits.start, "{}<>\":&") < span_size(digits))
        return take_text(pass, digits, (struct masking){place});
    if (!take_text(pass, bytes, (struct masking){place, .keeps_size = !is_text(bytes)}))
        return false;
    buffer_truncate(&pass->bytes, 0);
    base64_encode(&pass->bytes, pass->masked.data, pass->masked.size);
    buffer_truncate(&pass->masked, 0);
    buffer_append(&pass->masked, pass->bytes.data, pass->bytes.size);
    return true;
}

/* JSON */

static struct span unescape(struct pass *pass, struct span quoted)
{
    struct json_text text = {quoted.start + 1, span_size(quoted) - 2};
    struct json_reader *reader = NULL;
    if (memchr(text.data, '\\', text.size)) {
        struct json_text unescaped;
        reader = json_reader_from_memory(quoted.start, span_size(quoted));
        if (json_read_string(reader, &unescaped))
            text = unescaped;
    }
    buffer_truncate(&pass->text, 0);
    buffer_append(&pass->text, text.data, text.size);
    json_reader_free(reader);
    return span_of_buffer(&pass->text);
}

/* Copies the record up to `old`, and passes over that. */
static void leave_out(struct pass *pass, struct span old)
{
    buffer_append(&pass->output, pass->copied, old.start - pass->copied);
    pass->copied = old.end;
}

static void take_string(struct pass *pass, struct span quoted, struct role role)
{
    if (role.kind == ROLE_FORMAT && pass->learned)
        return;
    struct span text = unescape(pass, quoted);
    struct masking masking = {role.place};
    if (role.kind == ROLE_FORMAT)
        masking = (struct masking){.scope = MATCH_UNMISTAKABLE, .only_known = true};
    if (role.kind == ROLE_BASE64 ? take_base64(pass, text, role.place)
                                 : take_text(pass, text, masking)) {
        leave_out(pass, quoted);
        json_write_string(&pass->output, pass->masked.data, pass->masked.size);
    }
}

/* Returns whether the item is dealt with. */
static bool remove_item(struct pass *pass, const struct json_item *item, struct role role)
{
    bool is_sources = role.kind == ROLE_SOURCES;
    if (pass->learned)
        return !is_sources;
    if ((is_sources && !redactor_options(pass->masking.redactor).removes_sources) ||
        span_is(item->text, "\"" REDACTED "\""))
        return false;
    leave_out(pass, item->text);
    buffer_puts(&pass->output, is_sources ? "[]" : "\"" REDACTED "\"");
    (*(is_sources ? &pass->masking.tally->source_maps : &pass->masking.tally->command_lines))++;
    return true;
}

static void on_record(void *context, const struct json_record *record)
{
    struct pass *pass = context;
    const struct json_item *items = record->items.items;
    pass->record = record;
    pass->copied = items[0].text.start;
    for (uint32_t i = 0; i < record->items.count; i++) {
        const struct json_item *item = &items[pass->item = i];
        if (span_size(item->key) >= SHORTEST_SECRET_KEY)
            take_string(pass, (struct span){item->key.start - 1, item->key.end + 1},
                        (struct role){ROLE_FORMAT});
        struct role role = record->is_key ? (struct role){ROLE_FORMAT} : json_role(record, i);
        if (role.kind == ROLE_SOURCES || role.kind == ROLE_COMMAND_LINE)
            i = remove_item(pass, item, role) ? item->end - 1 : i;
        else if (role.kind != ROLE_NONE)
            take_string(pass, item->text, role);
    }
    if (pass->out)
        leave_out(pass, (struct span){items[0].text.end, items[0].text.end});
    pass->record = NULL;
}

static void on_between(void *context, struct span bytes)
{
    buffer_append(&((struct pass *)context)->output, bytes.start, span_size(bytes));
}

/* Files */

/* All of a file that is not JSON, or the record in which one was cut short. */
static void take_rest(struct pass *pass, const struct buffer *rest)
{
    if (take_text(pass, span_of_buffer(rest), (struct masking){0}))
        rest = &pass->masked;
    if (pass->out)
        on_between(pass, span_of_buffer(rest));
}

static bool read_pieces(struct pass *pass, struct json_records *records, struct byte_source source,
                        struct error *err)
{
    enum content content = pass->masking.content;
    const char *stage = pass->learned ? "finding secrets" : "masking secrets";
    for (size_t size = 1; size > 0;) {
        char *room = buffer_reserve(&records->input, PIECE_BYTES);
        if (!source.read(source.context, room, PIECE_BYTES, &size, err))
            return false;
        buffer_commit(&records->input, size);
        if (size == 0)
            take_rest(pass, &records->input);
        else if (content == CONTENT_JSON || content == CONTENT_JSON_LINES)
            json_records_drain(records);
        if (records->input.size > RECORD_LIMIT_BYTES)
            return error_set(err, ERROR_INPUT, "one of its entries is larger than %s",
                             text_bytes(RECORD_LIMIT_BYTES).text);
        if ((pass->out && !outfile_drain(pass->out, &pass->output, err)) ||
            !progress_step(pass->masking.progress, stage, source.fraction(source.context), err))
            return false;
    }
    return true;
}

static bool run_pass(struct pass *pass, const char *path, struct error *err)
{
    struct infile *file = infile_open(path, err);
    struct json_records records = {.on_record = on_record,
                                   .on_between = pass->out ? on_between : NULL,
                                   .context = pass,
                                   .longest_string_bytes = pass->longest_string_bytes,
                                   .is_lines = pass->masking.content == CONTENT_JSON_LINES};
    bool ok = file && read_pieces(pass, &records, infile_source(file), err);
    infile_free(file);
    json_records_free(&records);
    struct buffer *buffers[] = {&pass->text, &pass->bytes, &pass->masked, &pass->output};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    return ok;
}

bool learn_file_secrets(struct secrets *secrets, const char *path, enum content content,
                        const struct progress *progress, struct error *err)
{
    struct pass pass = {.learned = secrets, .masking = {.content = content, .progress = progress}};
    return run_pass(&pass, path, err) && secrets_check(secrets, err);
}

bool skim_json_secrets(struct secrets *secrets, const char *path, const struct progress *progress,
                       struct error *err)
{
    struct pass pass = {.learned = secrets,
                        .masking = {.content = CONTENT_JSON, .progress = progress},
                        .longest_string_bytes = SKIMMED_STRING_BYTES};
    return run_pass(&pass, path, err) && secrets_check(secrets, err);
}

static bool refuse(const char *path, struct error *err)
{
    return error_set(err, ERROR_CHECK, "a secret could not be removed from %s", basename(path));
}

bool redact_file(const struct file_masking *masking, const char *path, struct outfile *out,
                 struct error *err)
{
    struct pass pass = {.masking = *masking, .out = out};
    return run_pass(&pass, path, err) && (!pass.leaks || refuse(path, err));
}

bool redact_file_check(const struct redactor *redactor, const char *path, struct error *err)
{
    struct buffer text = {0};
    bool ok = files_read(path, RECORD_LIMIT_BYTES, &text, err) &&
              (!redactor_finds_known(redactor, span_of_buffer(&text)) || refuse(path, err));
    buffer_free(&text);
    return ok;
}
