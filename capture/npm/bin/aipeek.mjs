#!/usr/bin/env node
// `tabcap peek`, with aipeek's default port.
import { becomeBinary } from "../binary.mjs";

const args = process.argv.slice(2);
const hasPort = args.some((arg) => /^--port(=|$)/.test(arg));
becomeBinary(["peek", ...(hasPort ? [] : ["--port=5195"]), ...args]);
