/* Finding secrets in text, and masking them. The first line is a secret, which must not survive. */
#include "tests/fuzz/fuzz.h"

#include "capture/redact/patterns.h"
#include "capture/redact/redact_file.h"

void fuzz_one(char *text, size_t size)
{
    char *secret = xstrndup(text, strcspn(text, "\n"));
    struct secrets secrets = {0};
    secrets_add(&secrets, (struct secret){"password", secret, SECRET_CERTAIN});
    secrets_find_in_text(&secrets, text, size);
    secrets_find_in_header(&secrets, size % 2 ? "Set-Cookie" : "Authorization", text);
    struct redactor *redactor = redactor_new(&secrets);

    struct buffer masked = {0};
    redactor_mask(redactor, text, size, REDACT_ALL, &masked);
    size_t length = strlen(secret);
    bool is_plain = length >= PATTERN_LONG_BYTES && strspn(secret, "0123456789ABCXYZ") == length;
    assert(!is_plain || (masked.size && !memmem(masked.data, masked.size, secret, length)));

    struct outfile *nowhere = outfile_open("/dev/null", OUTFILE_PLAIN, NULL);
    struct error err = {0};
    fuzz_outcome(redact_file(redactor, fuzz_file(text, size), CONTENT_JSON, nowhere, &err), &err);
    outfile_free(nowhere);
    buffer_free(&masked);
    redactor_free(redactor);
    secrets_free(&secrets);
    free(secret);
}
