#include "util/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tests/unit/unit.h"
#include "util/outfile.h"

static void save(const char *path, const char *text)
{
    assert_true(outfile_save(path, text, strlen(text), NULL));
}

TEST(a_file_is_read_whole_up_to_the_limit)
{
    static const size_t sizes[] = {1, 2, 65535, 65536, 65537, 200000};
    uint64_t seed = 4;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = sizes[i];
        char *bytes = xalloc(size);
        seeded_fill(&seed, bytes, size);
        assert_true(outfile_save("data", bytes, size, NULL));
        struct buffer out = {0};
        struct error err = {0};
        assert_false(files_read("data", size - 1, &out, &err));
        assert_int_equal(err.code, ERROR_INPUT);
        assert_true(files_read("data", size, &out, NULL));
        assert_int_equal(out.size, size);
        assert_memory_equal(out.data, bytes, size);
        buffer_free(&out);
        free(bytes);
    }
}

TEST(text_in_another_encoding_is_refused_with_its_line)
{
    static const struct {
        const char *bytes;
        size_t size;
        const char *message;
    } cases[] = {
        {"\xEF\xBB\xBFé\r\n", 7, ""},
        {"a\r\n\ncaf\xE9", 8, "text is not UTF-8 text, at line 3: save it as UTF-8"},
        {"[\0]\0", 4,
         "cannot read text: it is UTF-16 text, as Windows PowerShell writes: save it as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(outfile_save("text", cases[i].bytes, cases[i].size, NULL));
        struct buffer out = {0};
        struct error err = {0};
        assert_int_equal(files_read_text("text", 99, &out, &err), !*cases[i].message);
        assert_string_equal(err.message, cases[i].message);
        buffer_free(&out);
    }
}

TEST(reading_appends_and_drops_only_a_leading_byte_order_mark)
{
    save("empty", "");
    save("mark", "\xEF\xBB\xBF");
    save("marks", "\xEF\xBB\xBFx\r\n\xEF\xBB\xBF");
    struct buffer out = {0};
    buffer_putc(&out, '>');
    assert_true(files_read("empty", 99, &out, NULL));
    assert_true(files_read("mark", 99, &out, NULL));
    assert_true(files_read("marks", 99, &out, NULL));
    assert_drained(&out, ">x\r\n\xEF\xBB\xBF");
}

TEST(a_dash_reads_standard_input)
{
    save("input", "piped");
    assert_non_null(freopen("input", "r", stdin));
    struct buffer out = {0};
    assert_true(files_read("-", 99, &out, NULL));
    assert_drained(&out, "piped");
}

TEST(a_failed_read_names_the_cause)
{
    static const char *const cases[][2] = {
        {"absent", "cannot read absent: no such file or directory"},
        {".", "cannot read .: is a directory"},
        {"/dev/zero", "/dev/zero is larger than the limit of 1.0 MB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer out = {0};
        struct error err = {0};
        assert_false(files_read(cases[i][0], 1000000, &out, &err));
        assert_string_equal(err.message, cases[i][1]);
        assert_drained(&out, "");
    }
}

TEST(parents_are_made_but_not_the_last_name)
{
    assert_true(files_make_parents("a//b/./c/file"));
    assert_true(files_make_parents("a/b/c/file"));
    assert_true(files_is_folder("a/b/c"));
    assert_false(files_is_regular("a/b/c"));
    assert_false(files_is_folder("a/b/c/file"));
    save("plain", "");
    assert_false(files_make_parents("plain/b/file"));
    assert_int_equal(errno, ENOTDIR);
}

TEST(an_absolute_path_outlives_the_working_directory)
{
    save("a/file", "");
    char *absolute = files_absolute("a/file");
    char *again = files_absolute(absolute);
    assert_int_equal(chdir("a"), 0);
    assert_true(files_is_regular(absolute));
    assert_string_equal(again, absolute);
    free(again);
    free(absolute);
}

TEST(a_program_is_the_first_executable_file_on_path)
{
    save("folder/tool/x", "");
    save("text/tool", "");
    const char *executables[] = {"tool", "first/tool", "second/tool"};
    for (size_t i = 0; i < COUNT_OF(executables); i++) {
        save(executables[i], "");
        assert_int_equal(chmod(executables[i], 0700), 0);
    }
    setenv("PATH", ":absent:folder::text:first:second:", 1);
    char *found = files_find_program("tool");
    assert_string_equal(found, "first/tool");
    free(found);
    assert_null(files_find_program("other"));
    unsetenv("PATH");
    assert_null(files_find_program("tool"));
}

TEST(removing_a_tree_follows_no_link)
{
    save("kept/file", "");
    save("tree/deep/er/file", "");
    assert_int_equal(symlink("../kept", "tree/link"), 0);
    files_remove_tree("tree");
    assert_false(files_is_folder("tree"));
    assert_true(files_is_regular("kept/file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_scratch_folder(a_file_is_read_whole_up_to_the_limit),
        test_in_scratch_folder(text_in_another_encoding_is_refused_with_its_line),
        test_in_scratch_folder(reading_appends_and_drops_only_a_leading_byte_order_mark),
        test_in_scratch_folder(a_dash_reads_standard_input),
        test_in_scratch_folder(a_failed_read_names_the_cause),
        test_in_scratch_folder(parents_are_made_but_not_the_last_name),
        test_in_scratch_folder(an_absolute_path_outlives_the_working_directory),
        test_in_scratch_folder(a_program_is_the_first_executable_file_on_path),
        test_in_scratch_folder(removing_a_tree_follows_no_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
