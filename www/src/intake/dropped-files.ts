// Lists the files in what was dropped on the page, folders included.

export interface FoundFile {
  /** Its path below what was dropped or picked, with `/` between folders. */
  path: string;
  file: File;
}

export async function droppedFiles(transfer: DataTransfer): Promise<FoundFile[]> {
  // The browser empties the transfer at the first `await`.
  const items = [...transfer.items].map((item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  const lists = items.map(async ({ entry, file }) => {
    if (entry?.isDirectory) return filesIn(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(lists)).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<FoundFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  // Each call gives the next batch, and the last gives none.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return (await Promise.all(children.map(filesIn))).flat();
    children.push(...batch);
  }
}
