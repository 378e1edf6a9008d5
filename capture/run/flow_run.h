/* Takes a flow's steps in a page, as the execution of its script. One thread at a time. */
#pragma once

#include "capture/run/execution.h"

/* Listeners get this, with its `number`, for a step that has only a position left to go by. */
#define STEP_TAKEN_BLINDLY "tabcap.stepTakenBlindly"

/* These stand in for execution_prepare and execution_run if the execution has a flow. */
bool flow_prepare(struct execution *execution, struct wait wait, struct error *err);

/* Logs a line for each step. A failure names its step, and has the screen in `thrown`. */
bool flow_run(struct execution *execution, struct wait wait, struct error *err);
