// What the page opens, and its keys.
import type { VNode } from "preact";
import { Dialog } from "../ui/dialog.tsx";

const KEYS = [
  ["/", "Search the list of shaders"],
  ["[  ]", "Open the previous or the next shader"],
  ["Ctrl+V", "Open hex, a listing or a log line from the clipboard"],
  ["Ctrl+F", "Search the code"],
  ["↑  ↓", "Move along the code; the other panes follow"],
  ["F1", "Explain the opcode at the cursor"],
  ["F2", "Rename the value at the cursor, in readable source"],
  ["Ctrl+Shift+[  ]", "Fold or unfold"],
  ["F10  F8", "In the debugger, step or continue; with Shift, backwards"],
  ["F9", "Set or clear a breakpoint"],
  ["Alt+W  Alt+N", "Run to the next export or store, or to the first NaN"],
];

export function HelpDialog({ onClose }: { onClose(): void }): VNode {
  return (
    <Dialog title="Help and keys" onClose={onClose}>
      <p>
        Drop dumps, shader caches, archives, captures, zips or whole folders anywhere on the page.
        They are translated and kept in this browser, and are sent nowhere.
      </p>
      <p>
        Point at a line to light up its counterparts in the other panes, and click it to bring them
        into view. Rest the pointer on an opcode to have it explained.
      </p>
      <table>
        <tbody>
          {KEYS.map(([keys, action]) => (
            <tr key={keys}>
              <th scope="row">
                <kbd>{keys}</kbd>
              </th>
              <td>{action}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Dialog>
  );
}
