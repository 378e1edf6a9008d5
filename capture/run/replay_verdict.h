/* Whether a replay shows the bug that its bundle did. The bug is the gravest kind of fault that was
 * recorded, so that a page that has come to handle a failing request passes with it. */
#pragma once

#include "capture/page/page.h"

struct run_result;
struct replay_verdict;

struct replay_verdict *replay_verdict_new(void);

/* Before the replay: takes each row of the bundle's timeline. */
void replay_verdict_add_row(struct replay_verdict *verdict, const cJSON *row);

/* The step of this number is an expectation that failed then. */
void replay_verdict_expect_failure(struct replay_verdict *verdict, size_t step);

/* Before the page loads. */
void replay_verdict_watch(struct replay_verdict *verdict, struct page *page);

/* After the steps, of which `failed_step` failed unless it is 0. Gives the page a moment, stops
 * watching, and turns the run's result into that of the replay. */
void replay_verdict_give(struct replay_verdict *verdict, size_t failed_step, struct wait wait,
                         struct run_result *result);

/* Accepts NULL. */
void replay_verdict_free(struct replay_verdict *verdict);
