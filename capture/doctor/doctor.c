#include "capture/doctor/doctor.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "capture/cdp/browser.h"
#include "capture/cdp/browser_program.h"
#include "capture/run/run.h"
#include "encode/png_writer.h"
#include "encode/video_info.h"
#include "util/embed.h"
#include "util/files.h"
#include "util/process.h"
#include "util/tempdir.h"
#include "util/text.h"

EMBED(doctor_look_source, "capture/doctor/look.js");
EMBED(doctor_tone_source, "capture/doctor/tone.js");

#define PICTURE_SIDE 64
#define SMALL_FILE_BYTES (1 << 20)
#define LEAST_PEAK 0.02 /* the tone's is 0.05 */

struct doctor {
    const struct doctor_request *request;
    struct tempdir folder;
    struct progress progress;
    const char *video_format; /* one with sound that works here, or NULL */
};

/* What a run of one of our scripts said. */
struct trial {
    struct run_result result;
    cJSON *logged;
    char *first_note;
};

static void tell(const struct doctor *doctor, struct doctor_finding finding)
{
    /* An interrupted check has found nothing out. */
    if (!cancel_requested(doctor->progress.cancel))
        doctor->request->read(doctor->request->read_context, &finding);
}

static char *path_of(const struct doctor *doctor, const char *stem, const char *extension)
{
    return xasprintf("%s/%s.%s", doctor->folder.path, stem, extension);
}

/* Encoders */

static bool make_picture(const struct doctor *doctor, struct buffer *png, struct error *err)
{
    static const uint8_t black_row[PICTURE_SIDE * 3];
    char *path = path_of(doctor, "picture", "png");
    struct outfile *file = outfile_open(path, OUTFILE_PLAIN, err);
    bool ok = file && png_writer_save(file, black_row, 0, PICTURE_SIDE, PICTURE_SIDE, err) &&
              files_read(path, SMALL_FILE_BYTES, png, err);
    outfile_free(file);
    free(path);
    return ok;
}

static bool write_video(const char *path, const struct buffer *png, struct error *err)
{
    struct video_config config = {.path = path, .fps = 10, .quality = VIDEO_QUALITY_MEDIUM};
    struct video_stats stats;
    struct video *video = video_open(&config, err);
    bool ok =
        video && video_start(video, PICTURE_SIDE, PICTURE_SIDE, video_takes_sound(video), err);
    if (ok)
        video_add_picture(video, 0, png->data, png->size);
    ok = ok && video_finish(video, SECOND_US / 2, NULL, &stats, err);
    video_free(video);
    return ok;
}

static void check_format(struct doctor *doctor, const char *format, const struct buffer *png,
                         enum doctor_status if_missing, const char *remedy)
{
    char *path = path_of(doctor, "still", format);
    struct error failure = {0};
    struct video_info info = {0};
    if (write_video(path, png, &failure) &&
        video_info_read(path, SECOND_US, NULL, &info, &failure)) {
        char *detail = xasprintf("wrote and read %s%s%s", info.codec,
                                 info.audio_codec ? " with " : "", info.audio_codec ?: "");
        tell(doctor, (struct doctor_finding){format, DOCTOR_OK, detail});
        free(detail);
        if (info.audio_codec && !doctor->video_format)
            doctor->video_format = format;
    } else {
        tell(doctor, (struct doctor_finding){format, if_missing, failure.message, remedy});
    }
    video_info_free(&info);
    free(path);
}

static bool check_encoders(struct doctor *doctor, struct error *err)
{
#define INSTALL_FFMPEG(needs)                                                     \
    "install an FFmpeg " needs " (apt-get install ffmpeg), of the major version " \
    "that tabcap was built with"
    struct buffer png = {0};
    bool ok = make_picture(doctor, &png, err);
    if (ok) {
        check_format(doctor, "mp4", &png, DOCTOR_FAILED, INSTALL_FFMPEG("with libx264"));
        check_format(doctor, "webm", &png, DOCTOR_WARNING, INSTALL_FFMPEG("with libvpx and Opus"));
        check_format(doctor, "gif", &png, DOCTOR_WARNING, INSTALL_FFMPEG("with the GIF encoder"));
    }
    buffer_free(&png);
    return ok;
}

/* The browser */

static void read_line(void *context, enum line_kind kind, const char *text)
{
    struct trial *trial = context;
    if (kind == LINE_NOTE && !trial->first_note)
        trial->first_note = xstrdup(text);
    if (kind == LINE_FROM_PAGE && text_starts_with(text, "[log] {") && !trial->logged) {
        char *json = xstrdup(strchr(text, '{'));
        trial->logged = json_parse(json, strlen(json));
        free(json);
    }
}

/* Runs a script in a blank page, as a user's run would. `video_path` may be NULL. */
static bool try_script(const struct doctor *doctor, const char *code, const char *video_path,
                       struct trial *trial)
{
    struct page_options page = *doctor->request->page;
    page.root = doctor->folder.path;
    struct option_values values;
    option_values_init(&values, &run_option_group);
    struct run_options *options = values.fields;
    xstrset(&options->record, video_path);
    struct user_script script = {0};
    user_script_inline(code, &script);

    struct run_request request = {
        options, doctor->request->shared, &script, doctor->progress, read_line, trial};
    bool ok = run_once(&page, &request, &trial->result);
    user_script_free(&script);
    option_values_free(&values);
    return ok;
}

static void trial_free(struct trial *trial)
{
    run_result_free(&trial->result);
    cJSON_Delete(trial->logged);
    free(trial->first_note);
}

static const char *browser_remedy(const char *program, const struct error *failure)
{
    if (!program)
        return "install Chromium (apt-get install chromium) or Google Chrome, or set "
               "TABCAP_BROWSER_PATH to where it is";
    if (failure->code == ERROR_TIMEOUT)
        return "if the machine is only slow, give a longer --timeout; otherwise try another "
               "browser with --browser-path";
    if (strcasestr(failure->message, "sandbox"))
        return "give Chromium a sandbox: install its helper (apt-get install chromium-sandbox), or "
               "allow user namespaces; in a container that allows neither, and for pages that you "
               "trust, give --browser-arg=--no-sandbox";
    return "reinstall the browser, or name another with --browser-path; a snap or a Flatpak does "
           "not work, since it cannot see our temporary folder";
}

static void tell_webgl(const struct doctor *doctor, const char *renderer)
{
    struct doctor_finding finding = {"webgl", DOCTOR_OK, renderer};
    if (!renderer)
        finding = (struct doctor_finding){
            "webgl", DOCTOR_WARNING, "a page cannot draw with WebGL 2",
            "install the GPU's driver, or a browser with SwiftShader, such as Debian's Chromium or "
            "Google Chrome; leave out any --browser-arg that turns WebGL off"};
    tell(doctor, finding);
}

static bool check_browser(const struct doctor *doctor)
{
    struct trial trial = {0};
    char *program = browser_find_program(doctor->request->page->browser_path, &trial.result.error);
    bool ok = program && try_script(doctor, doctor_look_source, NULL, &trial);
    if (ok) {
        char *detail = xasprintf("%s, version %s, ran a script%s", program,
                                 json_string(trial.logged, "version", "unknown"),
                                 geteuid() == 0 ? " (as root, so without its sandbox)" : "");
        tell(doctor, (struct doctor_finding){"browser", DOCTOR_OK, detail});
        tell_webgl(doctor, json_string(trial.logged, "webgl", NULL));
        free(detail);
    } else {
        tell(doctor,
             (struct doctor_finding){"browser", DOCTOR_FAILED, run_result_message(&trial.result),
                                     browser_remedy(program, &trial.result.error)});
        tell(doctor, (struct doctor_finding){"webgl", DOCTOR_SKIPPED, "needs the browser"});
    }
    trial_free(&trial);
    free(program);
    return ok;
}

static void check_sound(const struct doctor *doctor)
{
    char *path = path_of(doctor, "tone", doctor->video_format);
    struct trial trial = {0};
    struct video_info info = {0};
    struct doctor_finding finding = {"sound", DOCTOR_OK, "recorded a page, and found its tone"};
    if (!try_script(doctor, doctor_tone_source, path, &trial) ||
        !video_info_read(path, SECOND_US, NULL, &info, &trial.result.error))
        finding = (struct doctor_finding){
            "sound", DOCTOR_FAILED, run_result_message(&trial.result),
            "recording failed: check the free space in TMPDIR, and update the browser"};
    else if (!info.audio_codec)
        finding = (struct doctor_finding){
            "sound", DOCTOR_WARNING, trial.first_note ?: "the video has no sound track",
            "update the browser: only a recent one can record a tab's sound"};
    else if (info.audio_peak < LEAST_PEAK)
        finding = (struct doctor_finding){
            "sound", DOCTOR_WARNING, "the page played a tone, but its video is silent",
            "leave out any --browser-arg or policy that mutes pages or forbids autoplay"};
    tell(doctor, finding);
    video_info_free(&info);
    trial_free(&trial);
    free(path);
}

/* Node */

/* Appends what Node says its version is, or else whatever it prints. */
static void ask_node(const struct doctor *doctor, const char *program, struct buffer *answer)
{
    char *log_path = path_of(doctor, "node", "log");
    struct process child = {0};
    struct process_config config = {
        .argv = (const char *[]){program, "--print", "process.version", NULL},
        .environment = (const char *[]){"NODE_NO_WARNINGS=1", NULL},
        .log_path = log_path,
        .channel_fd = open("/dev/null", O_RDWR | O_CLOEXEC),
    };
    struct wait wait = {clock_now_us() + doctor->request->shared->timeout_us,
                        doctor->progress.cancel};
    if (process_start(&child, &config, NULL))
        process_end(&child, wait);
    process_append_log(answer, log_path);
    close(config.channel_fd);
    free(log_path);
}

/* Returns what is wrong with such an answer, or NULL. The floors are those of Vite 7 and 8. */
static const char *judge_node(const char *answer)
{
    char *rest;
    long major = *answer == 'v' ? strtol(answer + 1, &rest, 10) : 0;
    if (major == 0 || *rest != '.')
        return "does not run";
    long minor = strtol(rest + 1, NULL, 10);
    bool recent = major > 22 || (major == 22 && minor >= 12) || (major == 20 && minor >= 19);
    return recent ? NULL : "is too old for Vite 7 and later";
}

static void check_node(const struct doctor *doctor)
{
    struct doctor_finding finding = {
        "node", DOCTOR_WARNING, "node is not on PATH",
        "only Vite apps need it: install Node.js 22.12 or later, from nodejs.org or with nvm"};
    char *program = files_find_program("node");
    struct buffer printed = {0};
    struct buffer detail = {0};
    if (program) {
        ask_node(doctor, program, &printed);
        const char *answer = buffer_text(&printed) + strspn(buffer_text(&printed), "\n ");
        const char *fault = judge_node(answer);
        buffer_printf(&detail, "%s%s%s%s%s", program, fault ? " " : "", fault ?: "",
                      *answer ? ": " : "", answer);
        finding.detail = detail.data;
        if (!fault)
            finding = (struct doctor_finding){"node", DOCTOR_OK, detail.data};
    }
    tell(doctor, finding);
    buffer_free(&detail);
    buffer_free(&printed);
    free(program);
}

bool doctor_examine(const struct doctor_request *request, struct error *err)
{
    struct doctor doctor = {request, .progress = {.cancel = request->cancel}};
    bool ok = tempdir_create(&doctor.folder, err) && check_encoders(&doctor, err);
    if (ok) {
        bool has_browser = check_browser(&doctor);
        if (has_browser && doctor.video_format)
            check_sound(&doctor);
        else
            tell(&doctor,
                 (struct doctor_finding){"sound", DOCTOR_SKIPPED,
                                         has_browser ? "needs an encoder" : "needs the browser"});
        check_node(&doctor);
    }
    tempdir_remove(&doctor.folder);
    return ok && progress_step(&doctor.progress, "", 1, err);
}
