/* The page-side readers are ES modules, for those who can import them. A page under the protocol
 * gets them as one script, which its Content Security Policy has no say in. Pure. */
#pragma once

/* Returns that script, which the caller frees. It needs the protocol's command line API. */
char *reader_script_join(void);
