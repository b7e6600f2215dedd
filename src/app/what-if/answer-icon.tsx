import { LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import { ToneIcon } from '../widgets/notice.tsx';
import type { Answer } from './verdict.ts';

/** With `alone`, it carries the answer's words as its label. */
export function AnswerIcon({
  answer: { tone, text },
  alone,
}: {
  readonly answer: Answer;
  readonly alone?: boolean;
}): ReactNode {
  if (tone) return <ToneIcon tone={tone} {...(alone && { label: text })} />;
  return (
    <span className="tone-icon muted" {...(alone && { role: 'img', 'aria-label': text, title: text })}>
      <LoaderCircle className="spin" aria-hidden />
    </span>
  );
}
