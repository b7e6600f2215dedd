import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useOverview } from '../store/savepoint.ts';
import { navigate } from '../store/selection.ts';
import { useTreeFilter } from '../tree/tree-pane.tsx';
import { takeDroppedFiles } from '../what-if/given-files.ts';
import { Button, IconButton } from '../widgets/button.tsx';
import { Notice } from '../widgets/notice.tsx';
import { setOpening } from './opening.ts';
import { sampleFiles, useSample } from './samples.tsx';

/** Says what the open sample is for, and stands in for the files and the text that its story would have at hand. */
export function SampleNotice(): ReactNode {
  const { sample } = useSample();
  const [isDismissed, setDismissed] = useState(false);
  const { operators } = useOverview();
  if (!sample || isDismissed) return null;
  const { show } = sample;
  const shownOperator = operators.find(({ uid }) => uid === show?.uid)?.id;
  const loadClasses = (): void =>
    void sampleFiles(sample, sample.classes).then(takeDroppedFiles, (error: Error) =>
      setOpening({ step: 'failed', error }),
    );
  const actions = (
    <>
      {sample.error && <Button onClick={() => useTreeFilter.setState(sample.error!, true)}>Paste Flink’s error</Button>}
      {show && <Button onClick={() => navigate({ operator: shownOperator, view: show.view })}>{show.label}</Button>}
      {sample.classes && <Button onClick={loadClasses}>Use the new job’s classes</Button>}
      <IconButton icon={X} label="Dismiss" onClick={() => setDismissed(true)} />
    </>
  );
  return (
    <aside aria-label="About this sample">
      <Notice banner title="Sample." actions={actions}>
        {sample.description}
      </Notice>
    </aside>
  );
}
