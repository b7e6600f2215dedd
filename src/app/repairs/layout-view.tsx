import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import type { SerializerLayout } from '../../core/api/types.ts';
import { useCall } from '../client/hooks.ts';
import { hashKey } from '../client/query-client.ts';
import { addStep, useDraft } from '../draft/draft.ts';
import { useSavepoint } from '../store/savepoint.ts';
import type { Selected } from '../store/selection.ts';
import { CodeEditor } from '../what-if/code-editor.tsx';
import { SampleTable } from '../what-if/sample-table.tsx';
import { Button } from '../widgets/button.tsx';
import { useSettled } from '../widgets/hooks.ts';
import { Line } from '../widgets/line.tsx';
import { Answer, Empty } from '../widgets/states.tsx';
import './repairs.css';

/** What has been typed and not saved, by snapshot class, so that it outlasts a look at another tab. */
const useUnsaved = create<Readonly<Record<string, string>>>(() => ({}));

const firstLayout = (className: string): SerializerLayout => ({
  class: className,
  kind: 'simple',
  versions: [{ value: [{ name: 'first', type: 'int' }] }],
});

const layoutText = (layout: SerializerLayout): string =>
  JSON.stringify(layout, null, 2).replace(/\{[^{}[\]]*\}/g, (part) => part.replace(/\n\s*/g, ' '));

function Editor({ className, operator, state }: Selected & { readonly className: string }): ReactNode {
  const saved = useDraft().plan.serializers?.find((layout) => layout.class === className);
  const text = useUnsaved((typed) => typed[className]) ?? layoutText(saved ?? firstLayout(className));
  const source = useSavepoint(({ open }) => open!.source);
  const settled = useSettled(text, 150);
  const trial = useCall('tryLayout', [source, settled, operator!.id, state], { keepPrevious: true });
  const layouts = settled === text && !trial.isPlaceholderData ? trial.data?.layouts : undefined;
  const isSaved = hashKey(layouts?.[0] ?? null) === hashKey(saved ?? 0);
  return (
    <>
      <CodeEditor
        label={`Layout of ${className}`}
        language="json"
        text={text}
        marks={undefined}
        onChange={(typed) => useUnsaved.setState({ [className]: typed })}
      />
      <div className="toolbar layout-bar">
        <span className="muted grow">
          Kinds: simple, composite, free-form. Types: boolean, byte, short, int, varint, long, float, double, char, utf,
          string, text, bytes, list, nullable, group, nested.
        </span>
        <Button
          variant="primary"
          disabled={!layouts || isSaved}
          onClick={() => addStep({ serializers: [...layouts!] })}
        >
          {isSaved ? 'Saved in the plan' : 'Save in the plan'}
        </Button>
      </div>
      <div className="source-results" tabIndex={0} role="group" aria-label="Values by this layout">
        <Answer of={trial}>
          {({ entries, problems }) => (
            <>
              {problems.map((problem) => (
                <Line key={problem} tone="bad">
                  {problem}
                </Line>
              ))}
              {entries.length > 0 ? (
                <SampleTable label="Decoded entries" entries={entries} />
              ) : (
                <p className="muted">No entry was read.</p>
              )}
            </>
          )}
        </Answer>
      </div>
    </>
  );
}

export default function LayoutView({ operator, state }: Selected): ReactNode {
  const traits = useCall('stateTraits', [state!], { enabled: state !== undefined });
  const [chosen, setChosen] = useState<string>();
  return (
    <Answer of={state ? traits : { data: { custom: operator!.unknownSnapshots }, error: null }}>
      {({ custom }: { readonly custom: readonly string[] }) => {
        const className = custom.find((name) => name === chosen) ?? custom[0];
        if (className === undefined) return <Empty title="No custom serializer" />;
        return (
          <>
            <div className="toolbar">
              <select
                aria-label="Snapshot class"
                className="mono"
                value={className}
                onChange={({ target }) => setChosen(target.value)}
              >
                {custom.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
              <span className="muted truncate">
                List what its serializer writes, in order. Values decode as you type.
              </span>
            </div>
            <Editor key={className} className={className} operator={operator} state={state} />
          </>
        );
      }}
    </Answer>
  );
}
