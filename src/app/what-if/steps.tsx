import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PlanStep } from '../../core/api/types.ts';
import { useCall } from '../client/hooks.ts';
import { IconButton } from '../widgets/button.tsx';
import { editDraft, tellError, useDraft } from '../draft/draft.ts';
import './what-if.css';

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

/** The losses that the plan accepts, each of which can be taken back. */
export function AcceptedLosses(): ReactNode {
  return <StepChips steps={useSteps().filter(({ at }) => at[0] === 'acceptLoss')} />;
}
