// A modder's job on the built page, with WebGPU.
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { open, translate } from "shaderlift";
import { FIXTURES, readBytes } from "../support/captures.mjs";
import { canvasPixels, countColours } from "../support/pictures.mjs";
import { download, drop, openPane, settled, startSite } from "../support/site.mjs";
import { line } from "../support/workbench.mjs";

const ARCHIVE = path.join(FIXTURES, "containers", "sky.szs");
const SHADER = "sky/0000-fragment";

const site = await startSite();
after(() => site.close());

test("job: open a Switch archive, read a shader, change a constant, download the GLSL", async (context) => {
  const page = await site.open(context, { link: "#demo=ocean-ps5&panes=glsl" });
  await drop(page, ARCHIVE);
  await page.getByLabel("Search the shaders").fill(SHADER);
  await page.getByRole("listbox").getByRole("option").click();
  await settled(page, SHADER);
  const glsl = page.getByRole("region", { name: "GLSL" });
  await line(glsl, "resolution").first().waitFor();

  const preview = await openPane(page, "Preview");
  const picture = preview.getByRole("img").first();
  const before = await canvasPixels(picture);
  await preview
    .getByRole("textbox", { name: /resolution/ })
    .first()
    .fill("90");
  await page.keyboard.press("Enter");
  await settled(page);
  const changed = await canvasPixels(picture);
  assert.ok(countColours(changed) > 100);
  const differing = changed.filter((pixel, index) => `${pixel}` !== `${before[index]}`);
  assert.ok(differing.length > changed.length / 10, `only ${differing.length} pixels changed`);

  const { entries } = await open(readBytes(ARCHIVE));
  const entry = entries.find(({ name }) => name.endsWith(SHADER));
  assert.ok(entry);
  const { modules } = await translate(entry.bytes, { to: "glsl", readable: true });
  const file = await download(glsl, ".glsl");
  assert.equal(file.name, "0000-fragment.fragment.glsl");
  assert.equal(`${file.bytes}`, modules[0]?.code);
});
