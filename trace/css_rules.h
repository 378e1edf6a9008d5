/* Turns the browser's list of CSS rules that applied into the parts of a sheet that are in use. Its
 * own ranges will not do: that of a @layer or of a rule with nested ones covers all inside it. */
#pragma once

#include "trace/coverage.h"

/* Marks all of the entry as used but the style rules that `applied` lacks, and groups such as
 * @media with none that it has. Of @font-face, @keyframes and their like the browser says nothing.
 * Sorts `applied`. */
void css_rules_mark(struct coverage_entry *entry, struct code_ranges *applied);
