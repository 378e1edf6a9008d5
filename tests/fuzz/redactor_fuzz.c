/* Finding secrets in text, and masking them. The first line is a secret, which must not survive. */
#include "tests/fuzz/fuzz.h"

#include "capture/redact/patterns.h"
#include "capture/redact/redact_file.h"

void fuzz_one(char *text, size_t size)
{
    char *secret = xstrndup(text, strcspn(text, "\n"));
    const char *path = fuzz_file(text, size);
    struct span all = {text, text + size};
    struct place place = {size % 3, size % 4, span_of(size % 5 ? "Set-Cookie" : "Authorization")};
    struct secrets secrets = {0};
    struct error err = {0};
    secrets_add_given(&secrets, "password", secret, REASON_FIELD);
    learn_secrets(&secrets, all, place);
    bool is_readable =
        fuzz_outcome(learn_file_secrets(&secrets, path, CONTENT_JSON, NULL, &err), &err);
    struct redactor *redactor = redactor_new(&secrets, (struct redactor_options){true, true});

    struct buffer masked = {0};
    redactor_mask(redactor, all, (struct masking){place}, &masked);
    size_t length = strlen(secret);
    bool is_plain = length >= PATTERN_LONG_BYTES && strspn(secret, "0123456789ABCXYZ") == length;
    assert(!is_plain || (masked.size && !memmem(masked.data, masked.size, secret, length)));
    if (redactor_mask(redactor, all, (struct masking){place, .keeps_size = true}, &masked))
        assert(masked.size == size);

    struct tally tally = {.file = "a.har"};
    struct outfile *nowhere = outfile_open("/dev/null", OUTFILE_PLAIN, &err);
    struct file_masking masking = {redactor, CONTENT_JSON, &tally};
    if (!redact_file(&masking, path, nowhere, &err))
        assert(!is_readable || err.code == ERROR_CHECK);
    cJSON_Delete(account_make(redactor, &(const struct tally *){&tally}, 1, NULL));
    tally_free(&tally);
    outfile_free(nowhere);
    buffer_free(&masked);
    redactor_free(redactor);
    secrets_free(&secrets);
    free(secret);
}
