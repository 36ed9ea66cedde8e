// Runs the suites that the command line names, or all of them, and exits with their verdict.
import { fail, say } from "./shell.mjs";

/**
 * @param {Record<string, () => boolean | Promise<boolean>>} suites Each tells whether it passed.
 * @param {(chosen: string[]) => void} setUp
 */
export async function runSuites(suites, setUp) {
  const all = Object.keys(suites);
  const named = process.argv.slice(2).filter((argument) => argument !== "--quick");
  const unknown = named.find((name) => !all.includes(name));
  if (unknown) fail(`there is no suite \`${unknown}\`; there are ${all.join(", ")}`);
  const chosen = named.length > 0 ? named : all;

  setUp(chosen);
  const failed = [];
  for (const name of chosen) {
    say(`Running the suite \`${name}\``);
    const start = Date.now();
    if (!(await suites[name]?.())) failed.push(name);
    say(`The suite \`${name}\` took ${Math.round((Date.now() - start) / 1000)} s`);
  }
  if (failed.length > 0) fail(`these suites failed: ${failed.join(", ")}`);
  say(`These suites passed: ${chosen.join(", ")}`);
}
