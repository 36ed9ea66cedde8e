// Where the files are that a release wrote.
import path from "node:path";
import { ROOT } from "../../scripts/lib/shell.mjs";

export const FROZEN = path.join(ROOT, "tests", "frozen");
