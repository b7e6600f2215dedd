import { Plus } from 'lucide-react';
import { type FormEvent, type ReactNode, useRef, useState } from 'react';
import type { FieldTableOfClass } from '../../core/api/types.ts';
import { Button } from '../widgets/button.tsx';

interface AddProps {
  readonly what: string;
  /** Absent where a member has no type. */
  readonly firstType: string | undefined;
  readonly onAdd: (member: string, type: string | undefined) => Promise<boolean>;
}

export function AddMember({ what, firstType, onAdd }: AddProps): ReactNode {
  const [member, setMember] = useState('');
  const [type, setType] = useState(firstType);
  const first = useRef<HTMLInputElement>(null);
  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    if (!(await onAdd(member.trim(), type?.trim()))) return;
    setMember('');
    first.current?.focus();
  }
  const plain = { className: 'mono', spellCheck: false, required: true, autoComplete: 'off' };
  return (
    <form className="row add-member" onSubmit={(event) => void submit(event)}>
      <input
        {...plain}
        ref={first}
        aria-label={`Name of a new ${what}`}
        placeholder={`new ${what}`}
        value={member}
        onChange={({ target }) => setMember(target.value)}
      />
      {type !== undefined && (
        <input
          {...plain}
          aria-label={`Type of a new ${what}`}
          list={what === 'field' ? TYPE_LIST : undefined}
          value={type}
          onChange={({ target }) => setType(target.value)}
        />
      )}
      <Button type="submit" icon={Plus}>
        Add
      </Button>
    </form>
  );
}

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
