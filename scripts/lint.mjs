// Checks the formatting, lints and types of all the code.
import { buildPackage } from "./lib/artifacts.mjs";
import { run, runNodeTool, say } from "./lib/shell.mjs";

const FOLDERS = ["examples", "scripts", "tests/browser", "tests/node", "tests/support", "web/src", "www"];

say("Checking the Rust with rustfmt and clippy");
run("cargo", ["fmt", "--all", "--check"]);
run("cargo", ["clippy", "--locked", "--workspace", "--all-targets", "--", "--deny", "warnings"]);

// The page and the tests take their types from the built package.
buildPackage();
say("Checking the TypeScript and JavaScript with Prettier, oxlint and tsc");
runNodeTool("prettier", "prettier", ["--check", ...FOLDERS]);
runNodeTool("oxlint", "oxlint", ["--deny-warnings", ...FOLDERS]);
runNodeTool("typescript", "tsc", ["--project", "www"]);
runNodeTool("typescript", "tsc", ["--project", "."]);
