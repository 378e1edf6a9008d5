// Every example of the manual.
import { test } from "node:test";
import { examplesOf, PAGES, runExamples } from "../support/manual.mjs";

for (const page of PAGES.filter((each) => examplesOf(each).length > 0))
  test(`the examples of ${page} work`, () => runExamples(page));
