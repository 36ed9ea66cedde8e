// The user's shaders with their search and filters, or the demos until there are some.
import type { VNode } from "preact";
import { DEMOS } from "../gallery/demos.ts";
import { openChosenFiles } from "../intake/gestures.ts";
import { removeSources } from "../state/actions.ts";
import {
  changeFilter,
  clearFilter,
  filter,
  type Filter,
  isTranslated,
  listed,
} from "../state/filter.ts";
import { dialog, view } from "../state/layout.ts";
import { sources, verdicts } from "../state/library.ts";
import { Button, Select, Spacer } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { ISA_TITLES, STATUSES } from "../ui/status.tsx";
import { counted } from "../wording.ts";
import { ShaderList } from "./shader-list.tsx";

export function Sidebar(): VNode {
  return (
    <section class="sidebar" aria-label="Shaders">
      {sources.value.length > 0 ? <Library /> : <Welcome />}
    </section>
  );
}

function Welcome(): VNode {
  return (
    <>
      <button type="button" class="welcome" onClick={openChosenFiles}>
        <Icon name="download" />
        <strong>Drop your shaders anywhere</strong>
        <span class="muted">Dumps, shader caches, archives, captures, zips or whole folders</span>
      </button>
      <h2>Demos</h2>
      <ShaderList label="Demos" rows={DEMOS} />
    </>
  );
}

function Library(): VNode {
  const [rows, all] = [listed.value, sources.value];
  const failed = [...verdicts.value.values()].filter(({ status }) => !isTranslated(status)).length;
  const count = counted(all.length, "shader");
  return (
    <>
      <Filters />
      {rows.length > 0 ? (
        <ShaderList label="Your shaders" rows={rows} />
      ) : (
        <Notice title="No shader matches">
          <Button label="Clear the filters" onClick={clearFilter} />
        </Notice>
      )}
      <div class="list-foot">
        <span class="muted">
          {rows.length < all.length ? `${rows.length.toLocaleString("en")} of ${count}` : count}
        </span>
        {failed > 0 && (
          <button
            type="button"
            class="badge error"
            title="See why in the report"
            onClick={() => (view.value = "report")}
          >
            {failed.toLocaleString("en")} failed
          </button>
        )}
        <Spacer />
        <Button
          label="Remove the listed shaders"
          icon="trash"
          kind="quiet"
          isIconOnly
          isDisabled={rows.length === 0}
          onClick={() => (dialog.value = "remove")}
        />
      </div>
    </>
  );
}

function Filters(): VNode {
  const { search, status, stage, isa, cause } = filter.value;
  const all = [...verdicts.value.values()];
  const shaders = all.flatMap((verdict) => verdict.shaders);
  const statuses: [Filter["status"], string][] = [
    [undefined, "Status"],
    ["failed", "Failed"],
    ...present(
      all.map((verdict) => verdict.status),
      status === "failed" ? undefined : status,
    ).map((each): [Filter["status"], string] => [each, STATUSES[each].title]),
  ];
  const stages = present(
    shaders.map((shader) => shader.stage),
    stage,
  );
  const isas = present(
    shaders.map((shader) => shader.isa),
    isa,
  );
  return (
    <div class="filters" role="search">
      <input
        id="search"
        type="search"
        aria-label="Search the shaders"
        placeholder="Search names and errors"
        value={search}
        onInput={({ currentTarget }) => changeFilter({ search: currentTarget.value })}
      />
      <Select
        label="Status"
        value={status}
        options={statuses}
        onChange={(to) => changeFilter({ status: to })}
      />
      <Select
        label="Stage"
        value={stage}
        options={[[undefined, "Stage"], ...stages.map((each) => [each, each] as const)]}
        onChange={(to) => changeFilter({ stage: to })}
      />
      <Select
        label="Machine"
        value={isa}
        options={[[undefined, "Console"], ...isas.map((each) => [each, ISA_TITLES[each]] as const)]}
        onChange={(to) => changeFilter({ isa: to })}
      />
      {cause && (
        <p class="cause">
          <span>{cause.name}</span>
          <Button
            label="Stop filtering by this cause"
            icon="close"
            kind="quiet"
            isIconOnly
            onClick={() => changeFilter({ cause: undefined })}
          />
        </p>
      )}
    </div>
  );
}

/** Each value once, with the chosen one even if no shader has it any more. */
function present<T extends string>(values: T[], chosen: T | undefined): T[] {
  return [...new Set(chosen ? [...values, chosen] : values)].toSorted();
}

export function RemoveDialog({ onClose }: { onClose(): void }): VNode {
  const rows = listed.value;
  const confirm = (): void => {
    removeSources(rows);
    clearFilter();
    onClose();
  };
  return (
    <Dialog title={`Remove ${counted(rows.length, "shader")}?`} onClose={onClose}>
      <p>The facts and names that you chose for them go too. Your files stay as they are.</p>
      <div class="dialog-actions">
        <Button label="Keep" onClick={onClose} />
        <Button label="Remove" kind="primary" onClick={confirm} />
      </div>
    </Dialog>
  );
}
