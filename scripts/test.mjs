// Runs the tests. Name suites to run only those: `npm test -- node browser`.
import fs from "node:fs";
import path from "node:path";
import { buildCheckedPrograms, buildPackage, buildPage } from "./lib/artifacts.mjs";
import { installNodePackages } from "./lib/install.mjs";
import { provideOracles } from "./lib/oracles.mjs";
import { attempt, ROOT } from "./lib/shell.mjs";
import { runSuites } from "./lib/suites.mjs";

/** @param {string} folder */
function nodeTests(folder) {
  const names = fs.readdirSync(path.join(ROOT, folder));
  const files = names.filter((name) => name.endsWith(".test.mjs"));
  const options = ["--test", "--test-concurrency=1", "--test-reporter=spec"];
  return attempt(process.execPath, [...options, ...files.map((name) => path.join(folder, name))]);
}

await runSuites(
  {
    rust: () => attempt("cargo", ["test", "--locked", "--no-fail-fast"]),
    node() {
      buildPackage();
      // Some of these tests compare the package with the native command.
      buildCheckedPrograms();
      return nodeTests("tests/node");
    },
    browser() {
      buildPackage();
      buildPage();
      return nodeTests("tests/browser");
    },
  },
  {
    setUp() {
      installNodePackages();
      provideOracles();
    },
    groups: [["node", "browser"]],
  },
);
