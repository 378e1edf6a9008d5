#include "util/outfile.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <zlib.h>

#include "tests/unit/unit.h"

static void check_holds(const char *path, const char *expected)
{
    struct buffer content = {0};
    assert_true(files_read(path, 1000, &content, NULL));
    assert_drained(&content, expected);
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static mode_t permissions(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

TEST(a_file_appears_only_when_finished)
{
    struct outfile *file = outfile_open("a/b/out", OUTFILE_PLAIN, NULL);
    struct buffer pending = {0};
    buffer_puts(&pending, "one ");
    assert_true(outfile_drain(file, &pending, NULL));
    assert_drained(&pending, "");
    assert_true(outfile_write(file, "two", 3, NULL));
    assert_true(files_is_regular(outfile_temporary_path(file)));
    assert_false(files_is_regular(outfile_path(file)));
    assert_true(outfile_finish(file, NULL));
    outfile_free(file);
    check_holds("a/b/out", "one two");
    assert_int_equal(count_files("a/b/*"), 1);
}

TEST(an_abandoned_file_leaves_the_old_one)
{
    assert_true(outfile_save("out", "old", 3, NULL));
    struct outfile *file = outfile_open("out", OUTFILE_PLAIN, NULL);
    assert_true(outfile_write(file, "new", 3, NULL));
    outfile_free(file);
    check_holds("out", "old");
    assert_int_equal(count_files("*"), 1);
}

TEST(random_pieces_read_back_plain_and_gzipped)
{
    enum {
        SIZE = 600000
    };
    uint64_t seed = 9;
    char *bytes = xalloc(SIZE);
    char *read_back = xalloc(SIZE + 1);
    seeded_fill(&seed, bytes, SIZE);
    for (int gzip = 0; gzip <= 1; gzip++) {
        struct outfile *file = outfile_open("out", gzip ? OUTFILE_GZIP : OUTFILE_PLAIN, NULL);
        for (size_t at = 0, piece; at < SIZE; at += piece) {
            piece = seeded_below(&seed, SIZE - at + 1) >> seeded_below(&seed, 12);
            assert_true(outfile_write(file, bytes + at, piece, NULL));
        }
        assert_true(outfile_finish(file, NULL));
        outfile_free(file);
        gzFile stream = gzopen("out", "rb");
        assert_int_equal(gzread(stream, read_back, SIZE + 1), SIZE);
        assert_int_equal(gzdirect(stream), !gzip);
        assert_memory_equal(read_back, bytes, SIZE);
        gzclose(stream);
    }
    free(read_back);
    free(bytes);
}

TEST(a_link_is_written_through)
{
    assert_true(outfile_save("real", "old", 3, NULL));
    assert_int_equal(symlink("real", "link"), 0);
    assert_true(outfile_save("link", "new", 3, NULL));
    check_holds("real", "new");
}

TEST(a_new_file_follows_the_umask_and_a_replaced_one_stays_private)
{
    umask(022);
    assert_true(outfile_save("out", "", 0, NULL));
    assert_int_equal(permissions("out"), 0644);
    assert_int_equal(chmod("out", 0600), 0);
    assert_true(outfile_save("out", "secret", 6, NULL));
    assert_int_equal(permissions("out"), 0600);
}

TEST(a_bad_path_fails_at_once)
{
    static const char *const cases[][2] = {
        {".", "cannot write .: is a directory"},
        {"new/", "cannot write new/: is a directory"},
        {"plain/out", "cannot write plain/out: not a directory"},
    };
    assert_true(outfile_save("plain", "", 0, NULL));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err = {0};
        assert_null(outfile_open(cases[i][0], OUTFILE_PLAIN, &err));
        assert_int_equal(err.code, ERROR_USAGE);
        assert_string_equal(err.message, cases[i][1]);
    }
    assert_int_equal(count_files("*"), 1);
}

TEST(a_full_disk_fails_the_finish)
{
    static const size_t sizes[] = {1, 1 << 20};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char *bytes = xalloc(sizes[i]);
        struct error err = {0};
        struct outfile *file = outfile_open("/dev/full", OUTFILE_PLAIN, NULL);
        outfile_write(file, bytes, sizes[i], NULL);
        assert_false(outfile_finish(file, &err));
        assert_int_equal(err.code, ERROR_SYSTEM);
        assert_string_equal(err.message, "cannot write /dev/full: no space left on device");
        outfile_free(file);
        free(bytes);
    }
}

TEST(bytes_that_did_not_fit_are_not_read_again_when_there_is_room)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    char *bytes = xalloc(1 << 20);
    struct outfile *file = outfile_open("big", OUTFILE_PLAIN, NULL);

    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    bool written = outfile_write(file, bytes, 1 << 20, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    free(bytes);

    assert_false(written);
    assert_false(outfile_finish(file, NULL));
    outfile_free(file);
    assert_int_equal(count_files("*"), 0);
}

/* Saves "new" to /dev/stdout while that is `fd`, which it closes. */
static bool save_to_standard_output(int fd)
{
    fflush(stdout);
    int original = dup(STDOUT_FILENO);
    dup2(fd, STDOUT_FILENO);
    bool saved = outfile_save("/dev/stdout", "new", 3, NULL);
    dup2(original, STDOUT_FILENO);
    close(original);
    close(fd);
    return saved;
}

TEST(standard_output_that_appends_to_a_file_keeps_its_contents)
{
    assert_true(outfile_save("log", "old ", 4, NULL));
    assert_true(save_to_standard_output(open("log", O_WRONLY | O_APPEND)));
    check_holds("log", "old new");
}

/* Node gives its children sockets, which cannot be opened by name. */
TEST(standard_output_may_be_a_socket)
{
    int ends[2];
    char received[8] = {0};
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_true(save_to_standard_output(ends[0]));
    assert_int_equal(read(ends[1], received, sizeof received - 1), 3);
    assert_string_equal(received, "new");
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_scratch_folder(a_file_appears_only_when_finished),
        test_in_scratch_folder(an_abandoned_file_leaves_the_old_one),
        test_in_scratch_folder(random_pieces_read_back_plain_and_gzipped),
        test_in_scratch_folder(a_link_is_written_through),
        test_in_scratch_folder(a_new_file_follows_the_umask_and_a_replaced_one_stays_private),
        test_in_scratch_folder(a_bad_path_fails_at_once),
        test_in_scratch_folder(a_full_disk_fails_the_finish),
        test_in_scratch_folder(bytes_that_did_not_fit_are_not_read_again_when_there_is_room),
        test_in_scratch_folder(standard_output_that_appends_to_a_file_keeps_its_contents),
        test_in_scratch_folder(standard_output_may_be_a_socket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
