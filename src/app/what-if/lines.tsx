import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PlanStep } from '../../core/evolution/draft/steps.ts';
import { useCall } from '../client/hooks.ts';
import { IconButton } from '../widgets/button.tsx';
import { type Tone, ToneIcon } from '../widgets/notice.tsx';
import { editDraft, tellError, useDraft } from './draft.ts';
import './what-if.css';

interface LineProps {
  readonly tone: Tone;
  readonly place?: ReactNode;
  readonly details?: readonly string[] | undefined;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

const TONE_WORDS = { info: 'Note', good: 'Fine', warning: 'Warning', bad: 'Fails', unknown: 'Not judged' };

/** One thing said of the draft, with what can be done about it. */
export function Line({ tone, place, details, actions, children }: LineProps): ReactNode {
  return (
    <div className="line">
      <ToneIcon tone={tone} label={TONE_WORDS[tone]} />
      <div className="line-text">
        {place && <code className="line-place">{place}</code>}
        {children}
        {details?.map((detail) => (
          <div key={detail} className="muted line-detail">
            {detail}
          </div>
        ))}
      </div>
      {actions}
    </div>
  );
}

/** The steps of the plan. While they are those of an earlier plan, none can be removed. */
export function useSteps(): readonly PlanStep[] {
  const { data = [], isPlaceholderData } = useCall('listSteps', [useDraft().plan], { keepPrevious: true });
  return isPlaceholderData ? data.map((step) => ({ ...step, at: [] })) : data;
}

export function RemoveStep({ step: { at, text } }: { readonly step: PlanStep }): ReactNode {
  const remove = (): void => void (at.length > 0 && editDraft({ kind: 'remove', at }).catch(tellError));
  return <IconButton icon={X} label={`Remove the step: ${text}`} onClick={remove} />;
}

export function StepChips({ steps }: { readonly steps: readonly PlanStep[] }): ReactNode {
  if (steps.length === 0) return null;
  return (
    <div className="chips">
      {steps.map((step, index) => (
        <span key={index} className="chip">
          {step.text}
          <RemoveStep step={step} />
        </span>
      ))}
    </div>
  );
}
