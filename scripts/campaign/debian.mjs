// Unpacks packages of any Debian release into the toolchain's folder, and leaves the system alone.
import fs from "node:fs";
import path from "node:path";
import { TOOLCHAIN } from "../lib/install.mjs";
import { fail, outputOf, run, say } from "../lib/shell.mjs";

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

/**
 * Makes a folder of the toolchain unless it is there, so that it is never there in part.
 * @param {string} name
 * @param {(draft: string) => void} fill
 */
export function provideFolder(name, fill) {
  const folder = path.join(TOOLCHAIN, name);
  if (fs.existsSync(folder)) return folder;
  const draft = `${folder}.draft`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { recursive: true });
  say(`Installing ${name} in ${folder}`);
  fill(draft);
  fs.renameSync(draft, folder);
  return folder;
}

/**
 * @param {string} name Of the folder.
 * @param {string} release
 * @param {string[]} packages
 * @param {string[]} [filters] Tell tar which files to take.
 */
export function unpackFromDebian(name, release, packages, filters = []) {
  return provideFolder(name, (draft) => {
    const ask = ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"];
    const mirror = outputOf("apt-get", ask)?.split("\n")[0];
    if (!mirror) fail(`${name} comes from Debian. Run this on Debian 12, after apt-get update.`);
    const state = path.join(draft, "apt");
    fs.mkdirSync(path.join(state, "partial"), { recursive: true });
    const list = path.join(draft, "sources.list");
    fs.writeFileSync(list, `deb [signed-by=${KEYRING}] ${mirror} ${release} main\n`);
    const folders = [`Etc::SourceList=${list}`, "Etc::SourceParts=-", `State::Lists=${state}`];
    const apt = [
      "-qq",
      ...[...folders, `Cache=${state}`].flatMap((each) => ["-o", `Dir::${each}`]),
    ];
    /** @type {(script: string, args: string[]) => void} */
    const inDraft = (script, args) =>
      run("bash", ["-euo", "pipefail", "-c", `cd "$0"; ${script}`, draft, ...args]);
    run("apt-get", [...apt, "update"]);
    inDraft('apt-get "$@"', [...apt, "download", ...packages.map((each) => `${each}/${release}`)]);
    inDraft(
      'for deb in *.deb; do dpkg --fsys-tarfile "$deb" | tar x "$@"; rm "$deb"; done',
      filters,
    );
    fs.rmSync(state, { recursive: true });
  });
}
