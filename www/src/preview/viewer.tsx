// One output or input of the latest frame, as a picture or as a table.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Look, Scene, Surface, View } from "shaderlift/unstable";
import { Button, Segmented, Select, Spacer, Toolbar } from "../ui/controls.tsx";
import { saveFile } from "../ui/download.tsx";
import { Notice } from "../ui/notice.tsx";
import { Picture } from "./picture.tsx";
import { shown } from "./playback.ts";
import type { Staged } from "./staging.ts";
import { WordTable } from "./word-table.tsx";

/** Something to look at. An input is one of the capture's files. */
export interface Subject extends View {
  label: string;
  isInput: boolean;
}

const CHANNELS = [
  [undefined, "RGB"],
  [0, "R"],
  [1, "G"],
  [2, "B"],
  [3, "A"],
] as const;
const WIDTHS = [8, 16, 32, 64, 128, 256, 512, 1024];
/** The highest canvas that every browser has. */
const MAX_ROWS = 8192;
const LAYOUTS = {
  rgba32float: { widths: [32, 32, 32, 32], numeric: "float" },
  r32float: { widths: [32, 0, 0, 0], numeric: "float" },
  r32uint: { widths: [32, 0, 0, 0], numeric: "uint" },
  rgba16float: { widths: [16, 16, 16, 16], numeric: "float" },
  rgba8unorm: { widths: [8, 8, 8, 8], numeric: "unorm" },
} satisfies Record<string, Surface["layout"]>;
type Format = keyof typeof LAYOUTS;

function subjectsOf({ outputs, textures, buffers }: Scene): Subject[] {
  const pictured = outputs.toSorted((a, b) => Number(!a.surface) - Number(!b.surface));
  return [
    ...pictured.map((view) => ({ ...view, label: view.name, isInput: false })),
    ...textures.flatMap(({ name, view }) =>
      view ? { ...view, label: `Input ${name}`, isInput: true } : [],
    ),
    ...buffers.map((name) => ({ name, surface: null, label: `Input ${name}`, isInput: true })),
  ];
}

/** A buffer's bytes as rows of texels. */
function asImage(length: number, width: number, format: Format): Surface {
  const layout = LAYOUTS[format];
  const texel = layout.widths.reduce((a, b) => a + b) / 8;
  const across = Math.max(1, Math.min(width, Math.floor(length / texel)));
  const down = Math.min(MAX_ROWS, Math.max(1, Math.floor(length / (across * texel))));
  return { offset: 0, pitch: across * texel, size: [across, down], layout };
}

export function Viewer({ staged }: { staged: Staged }): VNode {
  const [label, setLabel] = useState<string>();
  const [tabled, setTabled] = useState<Record<string, boolean>>({});
  const [look, setLook] = useState<Look>({ marksNan: true });
  const [[width, format], setImage] = useState<[number, Format]>([128, "rgba32float"]);
  const subjects = subjectsOf(staged.show.scene);
  const subject = subjects.find((each) => each.label === label) ?? subjects[0];
  const frame = shown.value?.frame;
  const bytes = subject && (subject.isInput ? frame?.files : frame?.outputs)?.[subject.name];
  if (!subject || !bytes) {
    return <Notice title="It ran, and has no output">It writes to no target and no buffer.</Notice>;
  }
  const isTable = tabled[subject.label] ?? !subject.surface;
  const surface = subject.surface ?? asImage(bytes.length, width, format);
  const toggle = (key: "marksNan" | "fitsRange"): void => setLook({ ...look, [key]: !look[key] });
  const fileName = subject.isInput ? subject.name : `${subject.name}.bin`;
  return (
    <>
      <Toolbar>
        <Select
          label="Output"
          value={subject.label}
          options={subjects.map((each) => [each.label, each.label])}
          onChange={setLabel}
        />
        <Segmented
          label="Show as"
          value={isTable}
          options={[
            [false, "Picture"],
            [true, "Table"],
          ]}
          onChange={(value) => setTabled({ ...tabled, [subject.label]: value })}
        />
        {!isTable && !subject.surface && (
          <>
            <Select
              label="Texel format"
              value={format}
              options={(Object.keys(LAYOUTS) as Format[]).map((each) => [each, each])}
              onChange={(each) => setImage([width, each])}
            />
            <Select
              label="Texels in a row"
              value={width}
              options={WIDTHS.map((each) => [each, `${each} wide`])}
              onChange={(each) => setImage([each, format])}
            />
          </>
        )}
        <Spacer />
        <Button
          label={`Download ${fileName}`}
          icon="download"
          kind="quiet"
          isIconOnly
          onClick={() => saveFile(fileName, bytes)}
        />
      </Toolbar>
      {isTable ? (
        <WordTable key={subject.label} staged={staged} subject={subject} bytes={bytes} />
      ) : (
        <Picture staged={staged} subject={subject} bytes={bytes} surface={surface} look={look}>
          <Segmented
            label="Channel"
            value={look.channel}
            options={CHANNELS}
            onChange={(channel) => setLook({ ...look, channel })}
          />
          <Button
            label="NaN"
            title="Show NaN in magenta and infinity in cyan"
            isPressed={!!look.marksNan}
            onClick={() => toggle("marksNan")}
          />
          <Button
            label="Fit"
            title="Map the least and the greatest value to black and white"
            isPressed={!!look.fitsRange}
            onClick={() => toggle("fitsRange")}
          />
        </Picture>
      )}
    </>
  );
}
