#include "capture/library/common.h"

#include <assert.h>
#include <stdio.h>

static_assert((int)TABCAP_ERROR_SCRIPT == ERROR_SCRIPT && (int)TABCAP_ERROR_USAGE == ERROR_USAGE &&
                  (int)TABCAP_ERROR_CANCELLED == ERROR_CANCELLED,
              "the public statuses are the error codes");

struct tabcap_token {
    struct cancel cancel;
};

struct setting {
    const struct option_group *group;
    const struct option *row;
    char *value;
};

struct tabcap_options {
    VECTOR(struct setting) settings;
    struct library_log log;
    const tabcap_token *token;
};

const char *tabcap_version(void)
{
    return TABCAP_VERSION;
}

void tabcap_free(char *json)
{
    free(json);
}

bool library_report(const struct error *err, tabcap_error *error)
{
    if (error) {
        error->status = (tabcap_status)err->code;
        snprintf(error->message, sizeof error->message, "%s", err->message);
    }
    return !err->code;
}

tabcap_token *tabcap_token_new(void)
{
    return xalloc(sizeof(tabcap_token));
}

void tabcap_token_cancel(tabcap_token *token)
{
    cancel_request(&token->cancel);
}

void tabcap_token_free(tabcap_token *token)
{
    free(token);
}

tabcap_options *tabcap_options_new(void)
{
    return xalloc(sizeof(tabcap_options));
}

static bool check_setting(const char *name, const char *value, struct setting *setting,
                          struct error *err)
{
    const struct option_group *groups[] = {&page_option_group, &run_option_group,
                                           &shared_option_group};
    for (size_t i = 0; i < COUNT_OF(groups) && !setting->row; i++)
        *setting = (struct setting){groups[i], option_find(groups[i], name)};
    if (!setting->row)
        return error_set(err, ERROR_USAGE, "there is no option \"%s\"", name ? name : "");
    if (!value)
        return error_set(err, ERROR_USAGE, "%s needs a value", name);
    struct option_values trial;
    option_values_init(&trial, setting->group);
    bool ok = option_set(&trial, setting->row, value, name, err);
    option_values_free(&trial);
    return ok;
}

bool tabcap_options_set(tabcap_options *options, const char *name, const char *value,
                        tabcap_error *error)
{
    struct error err = {0};
    struct setting setting = {0};
    if (check_setting(name, value, &setting, &err)) {
        setting.value = xstrdup(value);
        VECTOR_PUSH(&options->settings, setting);
    }
    return library_report(&err, error);
}

void tabcap_options_set_log(tabcap_options *options, tabcap_log_callback *callback, void *context)
{
    options->log = (struct library_log){callback, context};
}

void tabcap_options_set_token(tabcap_options *options, const tabcap_token *token)
{
    options->token = token;
}

void tabcap_options_free(tabcap_options *options)
{
    if (!options)
        return;
    for (size_t i = 0; i < options->settings.count; i++)
        free(options->settings.items[i].value);
    free(options->settings.items);
    free(options);
}

const struct cancel *library_cancel(const tabcap_options *options)
{
    return options && options->token ? &options->token->cancel : NULL;
}

bool library_call_init(struct library_call *call, const struct option_group *group,
                       const tabcap_options *options, struct error *err)
{
    *call = (struct library_call){.cancel = library_cancel(options)};
    option_values_init(&call->own, group);
    option_values_init(&call->shared, &shared_option_group);
    if (!options)
        return true;
    call->log = options->log;
    for (size_t i = 0; i < options->settings.count; i++) {
        const struct setting *setting = &options->settings.items[i];
        struct option_values *values = setting->group == group ? &call->own : &call->shared;
        if (values->group != setting->group)
            return error_set(err, ERROR_USAGE, "the option \"%s\" belongs to %s",
                             setting->row->name,
                             group == &page_option_group ? "tabcap_run" : "tabcap_open");
        if (!option_set(values, setting->row, setting->value, setting->row->name, err))
            return false;
    }
    return true;
}

void library_call_free(struct library_call *call)
{
    option_values_free(&call->own);
    option_values_free(&call->shared);
}

void library_log_line(void *log, enum line_kind kind, const char *text)
{
    const struct library_log *target = log;
    if (target->callback)
        target->callback(target->context,
                         kind == LINE_FROM_PAGE ? TABCAP_LOG_PAGE : TABCAP_LOG_NOTE, text);
}
