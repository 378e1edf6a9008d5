// Which changes to a value are only an input mask's formatting. Needs no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { editorText, isFormatted } from "../../capture/npm/readers/compare.js";

test("a mask may add punctuation, a country code or a unit", () => {
  const pairs = [
    ["5551234567", "(555) 123-4567"],
    ["5551234567", "+1 (555) 123-4567"],
    ["+15551234567", "+1 (555) 123-4567"],
    ["555-123-4567", "5551234567"],
    ["4242424242424242", "4242 4242 4242 4242"],
    ["1230", "12 / 30"],
    ["01022030", "01.02.2030"],
    ["01.02.2030", "01/02/2030"],
    ["12345678901", "123.456.789-01"],
    ["sw1a1aa", "SW1A 1AA"],
    ["1234", "$1,234.00"],
    ["1234", "1.234"],
    ["1234.5", "1.234,50 €"],
    ["1,234.5", "1,234.50"],
    ["1234,5", "1.234,50"],
    ["-5", "-5.00"],
    ["12", "12 kg"],
    ["", "+1 (___) ___-____"],
    ["", "DD/MM/YYYY"],
  ];
  for (const [value, held] of pairs) assert.ok(isFormatted(held, value), `${value} as ${held}`);
});

test("it may not lose a character or change an amount", () => {
  const pairs = [
    ["abcdefgh", "abcd"],
    ["abcd!", "abcd"],
    ["55512345678", "(555) 123-4567"],
    ["1.5", "15"],
    ["1,5", "15"],
    ["1.555", "1.55"],
    ["-5", "5"],
    ["1234", "$12.34"],
    ["a@b.c", "abc"],
    ["123", "old123"],
    ["new", "old new"],
    ["---", ""],
    ["", "old"],
  ];
  for (const [value, held] of pairs) assert.ok(!isFormatted(held, value), `${value} as ${held}`);
});

test("an editor's markup does not count, but its indentation does", () => {
  assert.equal(editorText("a\u00a0b \r\n\n\n  c\u200b\n"), "a b\n  c");
  assert.notEqual(editorText("a\n  b"), editorText("a\nb"));
});
