/* The verb that names a moment. Listeners get it as MARK_MADE, with its `name`. */
#pragma once

#define MARK_MADE "tabcap.mark"
