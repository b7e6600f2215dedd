import type { ReactNode } from 'react';
import type { FieldTableOfClass } from '../../core/editor/field-tables.ts';

export const TYPE_LIST = 'java-types';
const COMMON_TYPES = `boolean byte short int long float double char String Boolean Integer Long Double BigDecimal
  BigInteger Instant LocalDate LocalDateTime byte[] List<String> Map<String,String>`.split(/\s+/);

export function TypeList({ tables }: { readonly tables: readonly FieldTableOfClass[] }): ReactNode {
  const types = new Set([...COMMON_TYPES, ...tables.map(({ name }) => name.replace(/.*\./, '').replaceAll('$', '.'))]);
  return (
    <datalist id={TYPE_LIST}>
      {[...types].map((type) => (
        <option key={type} value={type} />
      ))}
    </datalist>
  );
}
