/* A trace covers the whole browser. This finds the page's threads in it, and names them. */
#include "trace/trace_file_data.h"
#include "util/text.h"

static const char *worker_kind(const char *system_name)
{
    if (text_starts_with(system_name, "DedicatedWorker"))
        return "worker";
    if (text_starts_with(system_name, "SharedWorker"))
        return "shared worker";
    return text_starts_with(system_name, "ServiceWorker") ? "service worker" : NULL;
}

/* `frame_url` is that of a frame in the thread's process. */
static uint32_t name_thread(struct trace_file *trace, const struct thread *thread,
                            uint32_t frame_url)
{
    if (thread->is_page_main)
        return trace_file_keep(trace, MAIN_THREAD_NAME);
    const char *kind = thread->is_renderer_main
                           ? "frame"
                           : worker_kind(trace_file_string(trace, thread->system_name));
    if (!kind && !thread->worker_url)
        return thread->system_name ? thread->system_name : trace_file_keep(trace, "unnamed");
    const char *url =
        trace_file_string(trace, thread->is_renderer_main ? frame_url : thread->worker_url);
    /* The URL of a blob differs in every run. */
    char *file = source_file_name(text_starts_with(url, "blob:") ? "" : url, NULL, false);
    char *name = xasprintf("%s%s%s", kind ? kind : "worker", *file ? " " : "", file);
    uint32_t number = trace_file_keep(trace, name);
    free(name);
    free(file);
    return number;
}

/* Where the trace does not say which frames are the page's, every renderer counts. */
void trace_file_find_threads(struct trace_file *trace)
{
    struct intern page_pids = {0}, main_pids = {0};
    uint32_t *frame_urls = xalloc((trace->frame_processes.count + 1) * sizeof *frame_urls);
    for (size_t i = 0; i < trace->frame_processes.count; i++) {
        const struct frame_process *holder = &trace->frame_processes.items[i];
        uint32_t *url = &frame_urls[intern_add(&page_pids, &holder->pid, sizeof holder->pid)];
        *url = *url ? *url : holder->url;
        if (holder->frame == trace->main_frame)
            intern_add(&main_pids, &holder->pid, sizeof holder->pid);
    }
    for (size_t i = 0; i < trace->threads.count; i++) {
        struct thread *thread = &trace->threads.items[i];
        bool unknown = !trace->main_frame;
        bool holds_main = intern_find(&main_pids, &thread->pid, sizeof thread->pid) != INTERN_NONE;
        uint32_t process = intern_find(&page_pids, &thread->pid, sizeof thread->pid);
        thread->in_page = unknown || process != INTERN_NONE;
        thread->is_page_main = thread->is_renderer_main && (unknown || holds_main);
        thread->name = name_thread(trace, thread, process == INTERN_NONE ? 0 : frame_urls[process]);
    }
    free(frame_urls);
    intern_free(&page_pids);
    intern_free(&main_pids);
}
