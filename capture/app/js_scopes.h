/* Finds where a script declares a variable, from its brackets alone. That is enough for minified
 * code, in which one short name means something else in every function. Pure. */
#pragma once

struct js_scopes;

/* Borrows `code`. */
struct js_scopes *js_scopes_new(const char *code);

/* The declaration that `name` means to a function at `place`, both pointers into the code, or NULL.
 */
const char *js_scopes_find(const struct js_scopes *scopes, const char *place, const char *name);

/* The declaration of the variable in `export { variable as name }`, or NULL. */
const char *js_scopes_find_export(const struct js_scopes *scopes, const char *name);

/* Accepts NULL. */
void js_scopes_free(struct js_scopes *scopes);
