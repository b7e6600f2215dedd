import { Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MetadataChoice } from '../../core/api/types.ts';

export function MetadataChoices({
  choices,
  onChoose,
}: {
  readonly choices: readonly MetadataChoice[];
  readonly onChoose: (path: string) => void;
}): ReactNode {
  return (
    <ul className="choices">
      {choices.map((choice, index) => (
        <li key={choice.path}>
          <button
            type="button"
            className="row"
            data-autofocus={index === 0 || undefined}
            onClick={() => onChoose(choice.path)}
          >
            <Folder aria-hidden />
            <span className="mono grow">{choice.path.replace(/\/_metadata$/, '')}</span>
            <span className="muted">
              {choice.checkpointId === undefined ? 'damaged' : `checkpoint ${choice.checkpointId}`}
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}
