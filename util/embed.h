/* EMBED(name, "capture/run/runtime.js") defines `name`, a string with that file's contents. The
 * path is from the project's root, and the file lies beside the C that embeds it, unless the
 * Makefile names it. */
#pragma once

#define EMBED(name, path)                     \
    __asm__(".pushsection .rodata\n"          \
            ".globl " #name "\n"              \
            ".hidden " #name "\n" #name ":\n" \
            ".incbin \"" path "\"\n"          \
            ".byte 0\n"                       \
            ".popsection");                   \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses): a declarator */
