/* `tabcap --man`: the manual page, in roff. Its prose is tabcap.1.in, and its commands and options
 * come from the tables. */
#pragma once

void man_print(void);
