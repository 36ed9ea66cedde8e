// Puts numbers and failures into words.

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function hex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, "0");
}

export function reasonFor(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
