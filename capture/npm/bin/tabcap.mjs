#!/usr/bin/env node
import { becomeBinary } from "../binary.mjs";

becomeBinary(process.argv.slice(2));
