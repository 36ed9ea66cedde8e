// Puts the page together, and takes each source through the translator to the panes.
import "./styles/index.css";
import { failure, type Overrides } from "./analysis.ts";
import { dropZone } from "./components/drop-zone.ts";
import { galleryStrip } from "./components/gallery-strip.ts";
import { header } from "./components/header.ts";
import { Panes } from "./components/panes.ts";
import { Preview } from "./components/preview.ts";
import { Summary } from "./components/summary.ts";
import { element } from "./element.ts";
import { GALLERY } from "./gallery.ts";
import { type FoundFile, type Source, sourcesAmong } from "./source.ts";
import { Translator } from "./translator.ts";
import { reasonFor } from "./wording.ts";

const translator = new Translator();
const preview = new Preview();
const summary = new Summary(open);
const panes = new Panes(open);
const gallery = galleryStrip(GALLERY, (source) => openFirst([source]));
const main = element(
  "main",
  {},
  element("div", { className: "overview" }, summary.root, preview.root, gallery.root),
  panes.root,
);
document.body.append(header(openFiles), main, dropZone(openFiles));

let latestRequest = 0;

async function open(source: Source, overrides: Overrides = {}): Promise<void> {
  const request = ++latestRequest;
  main.ariaBusy = "true";
  gallery.mark(source);
  summary.showBusy(source);
  preview.showBusy();

  const analysis = await source.read().then(
    (input) => (request === latestRequest ? translator.analyse({ input, overrides }) : undefined),
    (error: unknown) => failure("unreadable-file", reasonFor(error)),
  );
  if (!analysis || request !== latestRequest) return;
  summary.show(source, analysis);
  panes.show(source, analysis, overrides);
  preview.show(analysis.run, source.demo);
  main.ariaBusy = "false";
}

function openFirst(sources: Source[]): void {
  summary.offer(sources);
  if (sources[0]) void open(sources[0]);
}

function openFiles(finding: Promise<FoundFile[]>): void {
  const listing = finding.then(sourcesAmong).then((sources) => {
    if (sources.length === 0) throw new Error("there are no files in what was given");
    return sources;
  });
  listing.then(openFirst, (error: unknown) =>
    openFirst([{ name: "Nothing to open", read: () => Promise.reject(error) }]),
  );
}

openFirst(GALLERY.flatMap(({ sources }) => sources).slice(0, 1));
