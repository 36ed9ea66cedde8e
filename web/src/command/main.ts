#!/usr/bin/env node
// The `shaderlift` command of the npm package: the native one, without what needs Vulkan.
/// <reference types="node" />
import { initialize } from "../initialize.ts";
import { parse, WrongCall } from "./arguments.ts";
import { check, compare, disassemble, info, translate } from "./commands.ts";

const COMMANDS = { check, compare, disassemble, info, translate };

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await initialize({ full: true });
  const call = parse(process.argv.slice(2));
  if (typeof call === "string") process.stdout.write(call);
  else if (!(await COMMANDS[call.command](call))) process.exitCode = 1;
} catch (error) {
  if (!(error instanceof WrongCall)) throw error;
  process.stderr.write(`error: ${error.message}\n\nFor more information, try '--help'.\n`);
  process.exitCode = 2;
}
