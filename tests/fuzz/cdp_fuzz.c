/* What is read of a browser's message without parsing all of it. */
#include "tests/fuzz/fuzz.h"

#include "capture/cdp/envelope.h"
#include "capture/sources/reply_member.h"

void fuzz_one(char *text, size_t size)
{
    struct json_text member = reply_member(&(struct buffer){text, size, size + 1}, "data");
    assert(!member.data || (member.data > text && member.data + member.size <= text + size));
    struct envelope envelope;
    if (envelope_read(text, size, &envelope))
        assert(envelope.id > 0 || (envelope.id == 0 && *envelope.method));
}
