// The bar at the top: the views, the ways to open files, and the theme.
import type { VNode } from "preact";
import { openChosenFiles, openChosenFolder } from "../intake/gestures.ts";
import { dialog, theme, THEMES, view, VIEWS } from "../state/layout.ts";
import { writeLink } from "../state/link.ts";
import { Button, Spacer } from "../ui/controls.tsx";

const TITLES = { workbench: "Workbench", report: "Report", gallery: "Gallery" };

export function Header(): VNode {
  const nextTheme = THEMES[(THEMES.indexOf(theme.value) + 1) % THEMES.length] ?? "system";
  return (
    <header class="top">
      <h1>
        <img src="icon.svg" alt="" width={24} height={24} />
        shaderlift
      </h1>
      <nav aria-label="Views">
        {VIEWS.map((name) => (
          <a
            key={name}
            href={writeLink({ view: name }) || "#"}
            aria-current={name === view.value ? "page" : undefined}
            onClick={(event) => {
              if (event.ctrlKey || event.metaKey || event.shiftKey) return;
              event.preventDefault();
              view.value = name;
            }}
          >
            {TITLES[name]}
          </a>
        ))}
      </nav>
      <Spacer />
      <p class="tagline">PS5 and Switch shaders, translated in your browser. No file leaves it.</p>
      <div class="opening">
        <Button label="Open files" icon="file" kind="primary" onClick={openChosenFiles} />
        <Button label="Open a folder" icon="folder" onClick={openChosenFolder} />
        <Button label="Paste" icon="paste" onClick={() => (dialog.value = "paste")} />
      </div>
      <div class="extras">
        <Button
          label={`Theme: ${theme.value}. Change to ${nextTheme}`}
          icon="theme"
          kind="quiet"
          isIconOnly
          onClick={() => (theme.value = nextTheme)}
        />
        <Button
          label="Help and keys"
          icon="note"
          kind="quiet"
          isIconOnly
          onClick={() => (dialog.value = "help")}
        />
      </div>
    </header>
  );
}
