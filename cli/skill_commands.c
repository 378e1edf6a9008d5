/* What a coding agent should know about tabcap. */
#include "cli/command.h"
#include "cli/print.h"
#include "util/embed.h"

EMBED(skill_text, "capture/npm/skills/tabcap/SKILL.md");

static const char agents_paragraph[] = "## Checking the app in a browser\n"
                                       "\n"
                                       "Use `tabcap` to see what the app really does; `tabcap "
                                       "skill` prints a short guide. Start with\n"
                                       "`tabcap open app --detach`, look with `tabcap screen`, act "
                                       "with `tabcap click --text TEXT` or\n"
                                       "`tabcap fill --text LABEL --value TEXT`, verify with "
                                       "`tabcap errors` and `tabcap snapshot`, and\n"
                                       "end with `tabcap close`. `tabcap 'CODE'` runs a script in "
                                       "a fresh page, where it can import the\n"
                                       "app's modules; add `--screenshot`, `--record`, "
                                       "`--cpu-profile` or `--find-leaks` for evidence.\n";

static const struct option_group skill_options = {
    .title = "Output",
    .size = sizeof(bool),
    .rows =
        (const struct option[]){
            {"agents-md", OPTION_FLAG, 0, .help = "print a paragraph for AGENTS.md instead"}, {0}},
};

static bool run_skill(const struct invocation *call, struct error *err)
{
    (void)err;
    const bool *paragraph = invocation_options(call, &skill_options);
    print_text("%s", *paragraph ? agents_paragraph : skill_text);
    return true;
}

const struct command skill_commands[] = {
    {"skill",
     "",
     0,
     0,
     "print the guide for coding agents, a SKILL.md",
     run_skill,
     {&skill_options}},
    {0},
};
