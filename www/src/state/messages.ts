// Short messages about the page itself, which appear in a corner.
import { signal } from "@preact/signals";

export interface Message {
  text: string;
  /** A problem stays until it is dismissed. */
  isProblem: boolean;
}

const SHOWN_MS = 5000;
const MOST = 4;

export const messages = signal<readonly Message[]>([]);

export function dismiss(message: Message): void {
  messages.value = messages.peek().filter((other) => other !== message);
}

function add(message: Message): void {
  const others = messages.peek().filter(({ text }) => text !== message.text);
  messages.value = [...others, message].slice(-MOST);
}

export function tell(text: string): void {
  const message = { text, isProblem: false };
  add(message);
  setTimeout(() => dismiss(message), SHOWN_MS);
}

export function warn(text: string): void {
  add({ text, isProblem: true });
}
