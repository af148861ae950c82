/** Prints rows in columns. The first column is aligned to the left, and the others to the right. */
export function printTable(title: string, rows: string[][]): void {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  console.log(`${title}\n${rows.map((row) => row.map(pad).join("  ")).join("\n")}\n`);
}
