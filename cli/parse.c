#include "cli/parse.h"

#include <ctype.h>
#include <string.h>

#include "cli/unknown_command.h"
#include "util/files.h"
#include "util/text.h"

/* A word such as --no-gpu, --viewport=390x844 or -o, as one command understands it. */
struct flag {
    const struct option *row; /* NULL if the command has no such option */
    size_t group;
    const char *value; /* NULL if the next word is the value */
};

/* The word after a flag whose value is optional: that value, or else an operand. */
struct doubt {
    struct flag flag;
    size_t operand; /* where it stands among the operands until that is settled */
};

static bool is_flag(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || (isalpha((unsigned char)word[1]) && !word[2]));
}

static bool is_help(const char *word)
{
    return text_equals(word, "--help") || text_equals(word, "-h");
}

static bool names(const char *word, const char *prefix, const struct option *row)
{
    if (!text_starts_with(word, prefix))
        return false;
    word += strlen(prefix);
    return text_starts_with(word, row->name) && strcspn(word, "=") == strlen(row->name);
}

static struct flag find_flag(const struct command *command, const char *word)
{
    const char *equals = strchr(word, '=');
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && command->groups[i]; i++) {
        for (const struct option *row = command->groups[i]->rows; row->name; row++) {
            if (!command_takes(command, row))
                continue;
            bool boolean = row->type == OPTION_FLAG;
            if (names(word, "--", row) || word[1] == row->letter)
                return (struct flag){row, i, equals ? equals + 1 : boolean ? "true" : NULL};
            if (boolean && !equals && names(word, "--no-", row))
                return (struct flag){row, i, "false"};
        }
    }
    return (struct flag){0};
}

/* The command with this option. One that shares `near`'s first word, or has a name, is best. */
static const struct command *find_owner(const char *word, const char *near)
{
    const struct command *owner = NULL;
    for (const struct command *command = NULL; (command = command_next(command));) {
        if (!find_flag(command, word).row)
            continue;
        if (*near && strncmp(command->name, near, strcspn(near, " ")) == 0)
            return command;
        if (!owner || (*near && !*owner->name))
            owner = command;
    }
    return owner;
}

static bool starts_command(const char *word)
{
    for (const struct command *command = NULL; (command = command_next(command));) {
        if (strlen(word) == strcspn(command->name, " ") && text_starts_with(command->name, word))
            return true;
    }
    return false;
}

/* Whether the word after a flag may be its value. */
static bool may_take(struct flag flag, const char *next)
{
    return flag.row && !flag.value && next &&
           !(flag.row->value_optional && (is_flag(next) || starts_command(next)));
}

const struct option *parse_find_option(const struct command *command, const char *word)
{
    const struct command *owner = *command->name ? command : find_owner(word, "");
    return owner && is_flag(word) ? find_flag(owner, word).row : NULL;
}

char **parse_first_operand(char **words)
{
    while (*words && is_flag(*words) && !text_equals(*words, "--")) {
        const struct command *owner = find_owner(*words, "");
        words += owner && may_take(find_flag(owner, *words), words[1]) ? 2 : 1;
    }
    return words;
}

/* Chooses the command that `words` start with, and counts the words of its name. */
static bool find_command(char **words, struct invocation *call, int *name_words, struct error *err)
{
    struct buffer choices = {0};
    for (const struct command *command = NULL; (command = command_next(command));) {
        size_t length = strcspn(command->name, " ");
        const char *second = command->name[length] ? command->name + length + 1 : NULL;
        if (length == 0 && *name_words == 0)
            call->command = command;
        if (!length || !words[0] || strlen(words[0]) != length ||
            !text_starts_with(command->name, words[0]))
            continue;
        if (second && !text_equals(words[1], second)) {
            buffer_printf(&choices, "%s%s", choices.size ? ", " : "", second);
            continue;
        }
        call->command = command;
        *name_words = second ? 2 : 1;
    }
    bool incomplete = choices.size && *name_words == 0 && !is_help(words[1]);
    if (incomplete)
        error_set(err, ERROR_USAGE, "\"tabcap %s\" needs one of: %s", words[0], choices.data);
    buffer_free(&choices);
    return !incomplete;
}

static const char *space_before(const char *name)
{
    return *name ? " " : "";
}

static bool refuse_flag(const struct command *command, const char *word, struct error *err)
{
    const struct command *owner = find_owner(word, command->name);
    int length = (int)strcspn(word, "=");
    if (!owner)
        return error_set(err, ERROR_USAGE, "unknown option %.*s; see \"tabcap%s%s --help\"", length,
                         word, space_before(command->name), command->name);
    return error_set(err, ERROR_USAGE, "%.*s belongs to \"tabcap%s%s\", not \"tabcap%s%s\"", length,
                     word, space_before(owner->name), owner->name, space_before(command->name),
                     command->name);
}

static bool set_flag(struct invocation *call, struct flag flag, struct error *err)
{
    char *label = xasprintf("--%s", flag.row->name);
    bool ok = option_set(&call->values[flag.group], flag.row, flag.value, label, err);
    free(label);
    return ok;
}

/* Tells "play.js" and "go()" from "Inbox (3)" and "localhost:3000/?tab=2". */
static bool looks_like_script(const char *word)
{
    static const char *const extensions[] = {".js", ".mjs", ".jsx", ".ts", ".mts", ".tsx"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (text_has_extension(word, extensions[i]))
            return true;
    }
    const char *bracket = strchr(word, '(');
    return text_equals(word, "-") || files_is_regular(word) || strpbrk(word, ";{`\n") ||
           strstr(word, " = ") || text_starts_with(word, "await ") ||
           text_starts_with(word, "import ") ||
           (bracket && (bracket == word || bracket[-1] != ' '));
}

/* The word stays an operand if the command needs it, or has room for it and it is a script. */
static bool settle_doubt(struct invocation *call, struct doubt doubt, struct error *err)
{
    if (!doubt.flag.row)
        return true;
    int count = (int)call->operands.count;
    bool is_operand = count <= call->command->min_operands ||
                      (count <= call->command->max_operands && looks_like_script(doubt.flag.value));
    if (is_operand) {
        doubt.flag.value = "";
    } else {
        const char **word = call->operands.items + doubt.operand;
        memmove(word, word + 1, (--call->operands.count - doubt.operand) * sizeof *word);
    }
    return set_flag(call, doubt.flag, err);
}

/* Takes the option at **cursor, and leaves the cursor on its last word. `name` is the command's. */
static bool take_flag(char ***cursor, char **name, struct invocation *call, struct doubt *doubt,
                      struct error *err)
{
    const char *word = **cursor;
    struct flag flag = find_flag(call->command, word);
    if (!flag.row)
        return refuse_flag(call->command, word, err);
    const char *next = (*cursor)[1];
    if (!flag.value && flag.row->value_optional) {
        flag.value = "";
        if (next && !is_flag(next) && *cursor + 1 != name) {
            *doubt = (struct doubt){{flag.row, flag.group, *++*cursor}, call->operands.count};
            VECTOR_PUSH(&call->operands, next);
            return true;
        }
    }
    if (!flag.value) {
        /* `--record --json` is a slip, but `--browser-arg --lang=de` is not. */
        if (!next || (flag.row->type == OPTION_PATH && text_starts_with(next, "--")))
            return error_set(err, ERROR_USAGE, "%s needs a value: %s", word, flag.row->value_name);
        flag.value = *++*cursor;
    }
    return set_flag(call, flag, err);
}

static bool check_operands(const struct invocation *call, struct error *err)
{
    const struct command *command = call->command;
    int count = (int)call->operands.count;
    if (count >= command->min_operands && count <= command->max_operands)
        return true;
    if (count < command->min_operands)
        return error_set(err, ERROR_USAGE, "\"tabcap %s\" needs %s", command->name,
                         command->operands);
    return error_set(err, ERROR_USAGE, "unexpected argument \"%s\"; usage: tabcap%s%s %s",
                     call->operands.items[command->max_operands], space_before(command->name),
                     command->name, command->operands);
}

/* As in "clik --text Save" and "navigate /about", which cannot be scripts. */
static bool is_mistyped_command(const struct invocation *call, char **words)
{
    if (!*words)
        return false;
    bool misfit = (int)call->operands.count > call->command->max_operands;
    for (char **word = words + 1; *word; word++)
        misfit = misfit ||
                 (is_flag(*word) && !find_flag(call->command, *word).row && find_owner(*word, ""));
    return misfit && may_be_command(*words);
}

bool parse_command_line(char **words, struct invocation *call, struct error *err)
{
    char **name = parse_first_operand(words);
    int name_words = 0;
    if (!find_command(name, call, &name_words, err))
        return false;
    if (!call->command)
        return error_set(err, ERROR_USAGE, "unknown command");
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && call->command->groups[i]; i++)
        option_values_init(&call->values[i], call->command->groups[i]);

    /* Parsing goes on after a mistake, so that a later --json or --help still counts. */
    bool ok = true;
    bool options_ended = false;
    struct doubt doubt = {0};
    for (char **word = words; *word; word++) {
        if (word >= name && word < name + name_words)
            continue;
        if (options_ended || !is_flag(*word))
            VECTOR_PUSH(&call->operands, *word);
        else if (text_equals(*word, "--"))
            options_ended = true;
        else if (is_help(*word))
            call->help = true;
        else
            ok = take_flag(&word, name_words ? name : NULL, call, &doubt, err) && ok;
    }
    ok = settle_doubt(call, doubt, err) && ok;
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && call->values[i].group; i++) {
        if (call->values[i].group->from_environment)
            ok = option_read_environment(&call->values[i], err) && ok;
    }
    if (!call->help && name_words == 0 && is_mistyped_command(call, name))
        return refuse_unknown_command(*name, err);
    return call->help || (ok && check_operands(call, err));
}

void invocation_free(struct invocation *call)
{
    for (size_t i = 0; i < COMMAND_MAX_GROUPS; i++)
        option_values_free(&call->values[i]);
    free(call->operands.items);
}
