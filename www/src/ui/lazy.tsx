// Components whose code is fetched when they are first shown.
import type { ComponentType, FunctionComponent } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { reasonFor } from "../wording.ts";
import { Button } from "./controls.tsx";
import { Busy, Notice } from "./notice.tsx";

export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): FunctionComponent<Props> {
  let Loaded: ComponentType<Props> | undefined;
  return function Lazy(props) {
    const [crash, recover] = useErrorBoundary();
    const [outcome, setOutcome] = useState<{ error?: unknown }>({});
    useEffect(() => {
      if (Loaded) return;
      load().then(
        (component) => {
          Loaded = component;
          setOutcome({});
        },
        (error: unknown) => setOutcome({ error }),
      );
    }, []);
    if (crash) {
      return (
        <Notice title="This part of the page failed">
          <p>{reasonFor(crash)}</p>
          <Button label="Try again" onClick={recover} />
        </Notice>
      );
    }
    if (Loaded) return <Loaded {...props} />;
    if (!outcome.error) return <Busy label="Loading…" />;
    return (
      <Notice title="This part of the page could not be loaded">
        <p>The network may be down, or the site may have been updated.</p>
        <Button label="Reload the page" onClick={() => location.reload()} />
      </Notice>
    );
  };
}
