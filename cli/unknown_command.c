#include "cli/unknown_command.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "capture/app/script.h"
#include "cli/command.h"

#define MAX_WORD 40
#define LETTERS_PER_SLIP 3

bool may_be_command(const char *word)
{
    size_t length = strlen(word);
    if (length > MAX_WORD || !isalpha((unsigned char)*word))
        return false;
    for (size_t i = 0; i < length; i++) {
        if (!isalnum((unsigned char)word[i]) && !strchr("-_", word[i]))
            return false;
    }
    struct user_script script = {0};
    bool is_code = user_script_find(word, &script, NULL) && !script.path;
    user_script_free(&script);
    return is_code;
}

/* How many letters must be added, dropped or changed to make `word` the first `length` of `name`.
 */
static size_t edit_distance(const char *word, const char *name, size_t length)
{
    size_t row[MAX_WORD + 1];
    size_t size = strlen(word);
    for (size_t j = 0; j <= size; j++)
        row[j] = j;
    for (size_t i = 0; i < length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            size_t changed = diagonal + (tolower((unsigned char)word[j - 1]) != name[i]);
            diagonal = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[size];
}

bool refuse_unknown_command(const char *word, struct error *err)
{
    const char *nearest = NULL;
    size_t least = strlen(word) / LETTERS_PER_SLIP + 1;
    for (const struct command *command = NULL; (command = command_next(command));) {
        size_t distance = edit_distance(word, command->name, strcspn(command->name, " "));
        if (distance < least) {
            least = distance;
            nearest = command->name;
        }
    }
    *err = (struct error){0};
    if (nearest)
        return error_set(err, ERROR_USAGE, "unknown command \"%s\"; did you mean \"%.*s\"?", word,
                         (int)strcspn(nearest, " "), nearest);
    return error_set(err, ERROR_USAGE, "unknown command \"%s\"; see \"tabcap --help\"", word);
}
