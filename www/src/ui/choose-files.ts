// Asks the user for files, through the browser's own dialog.

type Choice = Partial<Pick<HTMLInputElement, "multiple" | "webkitdirectory" | "accept">>;

/** It gives none if the user cancels. */
export function chooseFiles(choice: Choice): Promise<File[]> {
  const input = Object.assign(document.createElement("input"), { type: "file" }, choice);
  return new Promise((resolve) => {
    input.addEventListener("change", () => resolve([...(input.files ?? [])]));
    input.addEventListener("cancel", () => resolve([]));
    input.click();
  });
}
