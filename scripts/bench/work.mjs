// Host instructions for each machine instruction, as callgrind counts them.
import fs from "node:fs";
import path from "node:path";
import { fail, findProgram, say } from "../lib/shell.mjs";
import { recordsOf } from "./native.mjs";
import { example, scratch } from "./setup.mjs";
import { comparedShaders, HAS_PEERS, ISAS, paired, PEER_NAMES, TITLES } from "./shaders.mjs";
import { median, table, unmeasured, whole } from "./table.mjs";

const MOST = { maxwell: 2800, rdna2: 5000 };
const METHOD = "callgrind, on the second of two rounds, from the end of reading to the result";
const EVERY_SHADER = { name: "Any single shader", target: "ahead of its peer", method: "The same" };

/** @param {keyof typeof MOST} isa */
function medianRow(isa) {
  const name = `${TITLES[isa]}, median host instructions for a machine instruction`;
  return { name, target: `at most ${whole(MOST[isa])}`, method: METHOD };
}

function count() {
  const inputs = comparedShaders().map(({ input }) => input);
  const [program, profile] = [example("time_phases"), path.join(scratch("work"), "callgrind.out")];
  say(`Counting the instructions of ${inputs.length} translations`);
  const samples = recordsOf(
    "valgrind",
    [
      "--tool=callgrind",
      "--zero-before=*counting_starts*",
      "--dump-before=*counting_ends*",
      `--callgrind-out-file=${profile}`,
      program,
      "spv",
      "2",
      ...inputs,
    ],
    { ONLY_COUNT: "1" },
  );
  for (const { input, refusal } of samples) if (refusal) fail(`${input} was refused: ${refusal}`);
  return paired(samples).map((shader, index) => {
    const dump = fs.readFileSync(`${profile}.${index + 1}`, "utf8");
    const total = Number(/^totals: (\d+)/m.exec(dump)?.[1] ?? fail("callgrind gave no total"));
    return Object.assign(shader, { work: total, share: total / (shader.peer?.work ?? NaN) });
  });
}

/** @returns {import("./table.mjs").Result} */
export function work() {
  if (!findProgram("valgrind")) {
    const rows = [...ISAS.map(medianRow), EVERY_SHADER];
    return { rows: rows.map((row) => unmeasured(row, "valgrind is not installed")) };
  }
  const shaders = count();
  const rows = ISAS.map((isa) => {
    const own = shaders.filter((shader) => shader.isa === isa);
    const ours = median(own.map((shader) => shader.work / shader.instructions));
    const theirs = median(own.map(({ peer, instructions }) => (peer?.work ?? NaN) / instructions));
    const peer = HAS_PEERS ? `${PEER_NAMES[isa]}: ${whole(theirs)}` : undefined;
    return Object.assign(medianRow(isa), { figure: whole(ours), isMet: ours <= MOST[isa], peer });
  });
  if (!HAS_PEERS) return { rows: [...rows, unmeasured(EVERY_SHADER, "there is no peers.csv")] };

  const closestFirst = shaders.toSorted((a, b) => b.share - a.share);
  const behind = closestFirst.filter(({ share }) => share >= 1).length;
  const figure = `${shaders.length - behind} of ${shaders.length}; at worst ${closestFirst[0]?.share.toFixed(2)} of its peer's count`;
  const details = table(
    ["Behind its peer, or closest", "Instructions", "Ours, for each", "Peer's", "Share"],
    closestFirst
      .slice(0, Math.max(behind, 3))
      .map((each) => [
        each.name,
        whole(each.instructions),
        whole(each.work / each.instructions),
        whole(each.work / each.share / each.instructions),
        each.share.toFixed(2),
      ]),
  );
  return { rows: [...rows, { ...EVERY_SHADER, figure, isMet: behind === 0 }], details: [details] };
}
