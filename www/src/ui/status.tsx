// The words and colours for how a shader fares.
import type { VNode } from "preact";
import type { Isa } from "shaderlift";
import type { Status } from "shaderlift/unstable";
import { Badge, type Tone } from "./controls.tsx";
import type { IconName } from "./icon.tsx";

export const STATUSES: Record<Status, { title: string; tone: Tone; icon: IconName }> = {
  ok: { title: "Clean", tone: "success", icon: "check" },
  warning: { title: "With warnings", tone: "warning", icon: "check" },
  "needs-context": { title: "Needs context", tone: "note", icon: "note" },
  unsupported: { title: "Unsupported", tone: "error", icon: "error" },
  "bad-input": { title: "Bad input", tone: "error", icon: "error" },
  crashed: { title: "Crashed", tone: "error", icon: "error" },
};

export const ISA_TITLES: Record<Isa, string> = { rdna2: "PS5", maxwell: "Switch", spirv: "SPIR-V" };

export function StatusBadge({ status }: { status: Status }): VNode {
  return <Badge tone={STATUSES[status].tone}>{STATUSES[status].title}</Badge>;
}
