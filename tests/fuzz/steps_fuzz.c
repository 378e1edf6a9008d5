/* The steps of a chain, and the names of keys. They are checked, and never run. */
#include "tests/fuzz/fuzz.h"

#include "capture/input/keys.h"
#include "capture/verbs/verbs.h"

static void check_key(const char *name)
{
    struct error err = {0};
    struct key key;
    if (fuzz_outcome(key_find(name, strlen(name), &key, &err), &err))
        key_stroke(&key, 0);
}

void fuzz_one(char *text, size_t size)
{
    cJSON *list = json_parse(text, size);
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        struct error err = {0};
        struct verb_step step = {0};
        fuzz_outcome(verb_step_read(&step, item, &err), &err);
        verb_step_free(&step);
        check_key(json_string(item, "key", ""));
    }
    cJSON_Delete(list);
}
