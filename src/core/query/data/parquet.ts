import { ByteWriter, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import type { Cell, DataColumn, RowWriter } from './rows.ts';

// A row group is held in memory until it is written, and writing it cannot be cancelled.
const GROUP_CELLS = 250_000;
const GROUP_CHARACTERS = 16_000_000;

export function parquetWriter(columns: readonly DataColumn[]): RowWriter {
  const out = new ByteWriter();
  const emptyColumns = (): (DataColumn & { data: Cell[]; nullable: true })[] =>
    columns.map((column) => ({ ...column, data: [], nullable: true }));
  let columnData = emptyColumns();
  let characters = 0;
  const writer = new ParquetWriter({ writer: out, schema: schemaFromColumnData({ columnData }) });

  async function endGroup(): Promise<void> {
    const rowGroupSize = columnData[0]!.data.length;
    if (rowGroupSize > 0) await writer.write({ columnData, rowGroupSize });
    columnData = emptyColumns();
    characters = 0;
  }

  function drain(): Uint8Array {
    const bytes = out.getBytes().slice();
    out.index = 0;
    return bytes;
  }

  return {
    async write(rows) {
      for (const row of rows) {
        row.forEach((cell, column) => {
          columnData[column]!.data.push(cell);
          if (typeof cell === 'string') characters += cell.length;
        });
        if (columnData[0]!.data.length * columns.length >= GROUP_CELLS || characters >= GROUP_CHARACTERS)
          await endGroup();
      }
      return drain();
    },
    async finish() {
      await endGroup();
      await writer.finish();
      return drain();
    },
  };
}
