#include "capture/page/reader_script.h"

#include "util/embed.h"
#include "util/js_module.h"
#include "util/mem.h"

EMBED(tree_module, "capture/npm/readers/tree.js");
EMBED(secret_policy_module, "capture/npm/readers/secret_policy.js");
EMBED(secret_names_module, "capture/npm/readers/secret_names.js");
EMBED(secret_fields_module, "capture/npm/readers/secret_fields.js");
EMBED(secrets_module, "capture/npm/readers/secrets.js");
EMBED(refs_module, "capture/npm/readers/refs.js");
EMBED(roles_module, "capture/npm/readers/roles.js");
EMBED(outline_module, "capture/npm/readers/outline.js");
EMBED(situation_module, "capture/npm/readers/situation.js");
EMBED(snapshot_module, "capture/npm/readers/snapshot.js");
EMBED(messages_module, "capture/npm/readers/messages.js");
EMBED(screen_module, "capture/npm/readers/screen.js");
EMBED(aim_module, "capture/npm/readers/aim.js");
EMBED(compare_module, "capture/npm/readers/compare.js");
EMBED(editors_module, "capture/npm/readers/editors.js");
EMBED(fields_module, "capture/npm/readers/fields.js");
EMBED(scrolling_module, "capture/npm/readers/scrolling.js");
EMBED(action_module, "capture/npm/readers/action.js");
EMBED(text_module, "capture/npm/readers/text.js");
EMBED(find_module, "capture/npm/readers/find.js");
EMBED(waiting_module, "capture/npm/readers/waiting.js");
EMBED(values_module, "capture/npm/readers/values.js");
EMBED(stores_module, "capture/npm/readers/stores.js");
EMBED(fibers_module, "capture/npm/readers/fibers.js");
EMBED(components_module, "capture/npm/readers/components.js");
EMBED(dom_module, "capture/npm/readers/dom.js");
EMBED(changes_module, "capture/npm/readers/changes.js");
EMBED(readers_module, "capture/npm/readers/readers.js");

/* Each comes after those that it imports. They share one scope, so no two declare the same name. */
static const char *const modules[] = {
    tree_module,      secrets_module,    refs_module,     roles_module,     outline_module,
    situation_module, snapshot_module,   messages_module, screen_module,    aim_module,
    compare_module,   editors_module,    fields_module,   scrolling_module, action_module,
    text_module,      find_module,       waiting_module,  values_module,    stores_module,
    fibers_module,    components_module, dom_module,      changes_module,   readers_module,
};

void reader_script_append_secret_fields(struct buffer *out)
{
    js_module_append(out, secret_policy_module);
    js_module_append(out, secret_names_module);
    js_module_append(out, secret_fields_module);
}

void reader_script_append_roles(struct buffer *out)
{
    buffer_printf(out, "%s%s%s", tree_module, secrets_module, roles_module);
}

char *reader_script_join(void)
{
    /* In a block, strict mode rejects two functions of one name. */
    struct buffer script = {0};
    buffer_puts(&script, "'use strict'; {\n");
    /* A page's own "class Node" hides the global of that name, but does not replace it. */
    buffer_puts(&script, "const { Element, Map, Node, Set, Text } = globalThis;\n");
    reader_script_append_secret_fields(&script);
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        js_module_append(&script, modules[i]);
    buffer_puts(&script, "install(globalThis.getEventListeners);\n}\n"
                         "//# sourceURL=tabcap://readers.js\n");
    return buffer_release(&script);
}
