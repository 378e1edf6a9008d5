/* Heap files that are well-formed JSON, but that no engine could have written. */
#include "tests/unit/unit.h"

#include "heap/heap.h"
#include "util/json_write.h"
#include "util/outfile.h"

struct sizes {
    double self, retained;
};

/* Loads a decoded file with a root and its one child. A NULL `fault` means that it must load. */
static void assert_load(double pruned_below, struct sizes root, struct sizes child,
                        const char *fault)
{
    struct buffer text = {0};
    json_write(&text, "{schemaVersion:1,summary:{pruned:{minRetainedSize:%f}},nodes:[",
               pruned_below);
    for (int id = 1; id <= 2; id++) {
        struct sizes sizes = id == 1 ? root : child;
        json_write_separator(&text);
        json_write(&text,
                   "{id:%d,type:'object',name:'A',edgeCount:0,dominatorId:1,selfSize:%f,"
                   "retainedSize:%f}",
                   id, sizes.self, sizes.retained);
    }
    json_write(&text, "],edges:[]}");
    assert_true(outfile_save("heap.json", text.data, text.size, NULL));
    buffer_free(&text);

    struct error err = {0};
    struct heap *heap = heap_load_file("heap.json", NULL, &err);
    assert_int_equal(err.code, fault ? ERROR_INPUT : ERROR_NONE);
    assert_non_null(strstr(err.message, fault ?: ""));
    heap_free(heap);
}

TEST(a_node_cannot_retain_more_than_its_dominator)
{
    assert_load(10, (struct sizes){0, 50}, (struct sizes){50, 50}, NULL);
    assert_load(10, (struct sizes){0, 49}, (struct sizes){50, 50}, "more than its dominator");
}

TEST(the_sum_of_the_sizes_is_limited_as_each_size_is)
{
    assert_load(0, (struct sizes){0x1p52}, (struct sizes){0x1p52 - 1}, NULL);
    assert_load(0, (struct sizes){0x1p52}, (struct sizes){0x1p52}, "its sizes add up to");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_scratch_folder(a_node_cannot_retain_more_than_its_dominator),
        test_in_scratch_folder(the_sum_of_the_sizes_is_limited_as_each_size_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
