#include "cli/complete.h"

#include <string.h>

#include "cli/parse.h"
#include "cli/print.h"
#include "cli/session_client.h"
#include "util/text.h"

static void offer(const char *typed, const char *word, const char *description)
{
    if (text_starts_with(word, typed) && !strpbrk(word, "\t\n"))
        print_text("%s\t%s\n", word, description);
}

static void offer_sessions(const char *typed)
{
    struct session_folder folder;
    cJSON *sessions = session_folder_open(&folder, NULL) ? session_survey(&folder, false) : NULL;
    const cJSON *each;
    cJSON_ArrayForEach (each, sessions) {
        const char *name = json_string(each, "name", NULL);
        if (name)
            offer(typed, name, json_string(each, "state", ""));
    }
    cJSON_Delete(sessions);
    session_folder_close(&folder);
}

static void offer_values(const char *typed, const struct option *row)
{
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        offer(typed, row->choices[i], "");
    if (row == session_options.rows)
        offer_sessions(typed);
    /* --evidence DIR also takes the name of a .zip file. */
    if (row->type == OPTION_PATH || text_equals(row->value_name, "FILE")) {
        bool folder = text_equals(row->value_name, "DIR") && !text_equals(row->name, "evidence");
        print_text("\t%s\n", folder ? "folders" : "files");
    }
}

static void offer_option(const char *typed, const char *prefix, const struct option *row)
{
    char *word = xasprintf("%s%s", prefix, row->name);
    offer(typed, word, row->help);
    free(word);
}

static void offer_options(const char *typed, const struct command *command)
{
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && command->groups[i]; i++) {
        for (const struct option *row = command->groups[i]->rows; row->name; row++) {
            if (!command_takes(command, row))
                continue;
            offer_option(typed, "--", row);
            if (row->type == OPTION_FLAG && row->fallback)
                offer_option(typed, "--no-", row);
        }
    }
    offer(typed, "--help", "list the options");
    if (!*command->name)
        offer(typed, "--version", "print the version");
}

/* The first words of all commands. Those that share one are neighbours in the tables. */
static void offer_commands(const char *typed)
{
    char *previous = NULL;
    for (const struct command *command = NULL; (command = command_next(command));) {
        size_t length = strcspn(command->name, " ");
        char *word = xstrndup(command->name, length);
        if (length && !text_equals(word, previous))
            offer(typed, word, command->name[length] ? "a group of commands" : command->summary);
        free(previous);
        previous = word;
    }
    free(previous);
}

/* Returns whether any command has two words, of which this is the first. */
static bool offer_second_words(const char *typed, const char *first)
{
    bool found = false;
    size_t length = strlen(first);
    for (const struct command *command = NULL; (command = command_next(command));) {
        if (text_starts_with(command->name, first) && command->name[length] == ' ') {
            offer(typed, command->name + length + 1, command->summary);
            found = true;
        }
    }
    return found;
}

/* An operand's kind is told by its name in the help. The last name stands for any further ones. */
static void offer_operands(const char *typed, const struct command *command, size_t index)
{
    static const char *const files[] = {"FILE", "SCRIPT", "BEFORE", "AFTER", "STEPS"};
    if (index >= (size_t)command->max_operands)
        return;
    const char *name = command->operands;
    for (; index > 0 && strchr(name, ' '); index--)
        name = strchr(name, ' ') + 1;
    name += *name == '[';
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (text_starts_with(name, files[i]))
            print_text("\tfiles\n");
    }
    if (text_starts_with(name, "DIR"))
        print_text("\tfolders\n");
    /* A command that starts a browser takes a new name. */
    if (text_starts_with(name, "NAME") && !parse_find_option(command, "--browser-path"))
        offer_sessions(typed);
}

/* `words` are the `count` words before the one being typed. */
static void complete(char **words, size_t count, const char *typed)
{
    struct invocation call = {0};
    parse_command_line(words, &call, NULL);
    char **name = parse_first_operand(words);
    const char *last = count && !strchr(words[count - 1], '=') ? words[count - 1] : "";
    const struct option *before = *last == '-' ? parse_find_option(call.command, last) : NULL;

    if (text_starts_with(typed, "--") && strchr(typed, '=')) {
        const struct option *row = parse_find_option(call.command, typed);
        if (row)
            offer_values(strchr(typed, '=') + 1, row);
    } else if (before && before->type != OPTION_FLAG && !before->value_optional) {
        offer_values(typed, before);
    } else if (*typed == '-') {
        offer_options(typed, call.command);
    } else if (!name[0]) {
        offer_commands(typed);
        offer_operands(typed, call.command, 0);
    } else if (name[1] || !offer_second_words(typed, name[0])) {
        offer_operands(typed, call.command, call.operands.count);
    }
    invocation_free(&call);
}

void complete_print(char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    if (count == 0)
        return;
    const char *typed = words[--count];
    words[count] = NULL;
    complete(words, count, typed);
}
