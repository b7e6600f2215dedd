import { type ReactNode, useEffect, useRef } from 'react';
import { join, split } from 'shlex';
import type { JobLaunch } from '../../core/api/types.ts';
import { changeDraft, currentDraft, useDraft } from '../draft/draft.ts';
import { updateSelection, useSelection } from '../store/selection.ts';
import { CommitInput } from '../widgets/inputs.tsx';

const PLAIN: JobLaunch = { args: [], settings: {} };

const setLaunch = (change: Partial<JobLaunch>): void =>
  changeDraft({ launch: { ...PLAIN, ...currentDraft().launch, ...change } });

function wordsOf(text: string): string[] {
  // A shell would put something else there, and only the person knows what.
  if (
    /[$`]/.test(text.replaceAll(/\\.|'[^']*'|("(?:\\.|[^"])*")/g, (_all, quoted = '') => quoted.replaceAll(/\\./g, '')))
  )
    throw new Error('No variable or command is filled in here. Type its value, or put it in single quotes.');
  try {
    return split(text);
  } catch (cause) {
    throw new Error('A quote is not closed, or the text ends in a backslash.', { cause });
  }
}

/** With or without the `-D` of `flink run`. */
function settingsOf(text: string): JobLaunch['settings'] {
  const entries = wordsOf(text)
    .filter((word) => word !== '-D')
    .map((word) => {
      const [, key, value] = /^(?:-D)?([^=\s]+)=(.*)$/s.exec(word) ?? [];
      if (key === undefined) throw new Error(`Write ${word} as KEY=VALUE, with no space around the equals sign.`);
      return [key, value!] as const;
    });
  return Object.fromEntries(entries);
}

/** How the new job is started. A doubt that needs one of these leads here, by `ask` in the selection. */
export function LaunchForm({ foundClass }: { readonly foundClass: string | undefined }): ReactNode {
  const { mainClass = '', args, settings } = useDraft().launch ?? PLAIN;
  const ask = useSelection((selection) => selection.ask);
  const form = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (ask === undefined) return;
    [...form.current!.querySelectorAll('input')].find(({ name }) => name === ask)?.focus();
    updateSelection({ ask: undefined }, { replace: true });
  }, [ask]);
  const fields = [
    {
      name: 'main',
      label: 'Main class',
      placeholder: foundClass ?? 'com.example.Job',
      value: mainClass,
      onCommit: (text: string) => setLaunch({ mainClass: text || undefined }),
    },
    {
      name: 'arguments',
      label: 'Arguments',
      placeholder: 'As in a shell',
      value: join(args),
      onCommit: (text: string) => setLaunch({ args: wordsOf(text) }),
    },
    {
      name: 'settings',
      label: 'Cluster settings',
      placeholder: 'Such as parallelism.default=4',
      value: join(Object.entries(settings).map((entry) => entry.join('='))),
      onCommit: (text: string) => setLaunch({ settings: settingsOf(text) }),
    },
  ];
  return (
    <div ref={form} className="launch" role="group" aria-label="How the new job is started">
      {fields.map((field) => (
        <label key={field.name} className="form-field">
          {field.label}
          <CommitInput {...field} />
        </label>
      ))}
    </div>
  );
}
